//! `.xlsx` files as sources.

use std::io::{Cursor, Write};

use keel_core::base::{NamedBytes, Random};
use keel_core::knowledge::{Knowledge, Pipeline};

use crate::support::{clean, dump, faults, only_fault, read};

/// A sheet's XML, from rows of cells between `|`. A cell is a number, text, or from `@` on, its own XML.
fn rows(text: &str) -> String {
    let cell = |cell: &str| match cell.strip_prefix('@') {
        Some(xml) => format!("<c {xml}</c>"),
        None if cell.is_empty() => "<c/>".to_owned(),
        None if cell.parse::<f64>().is_ok() => format!("<c><v>{cell}</v></c>"),
        None => format!(r#"<c t="inlineStr"><is><t>{}</t></is></c>"#, cell.trim_start_matches('\'')),
    };
    text.lines().map(|row| format!("<row>{}</row>", row.split('|').map(cell).collect::<String>())).collect()
}

/// Style 1 is a percentage, 2 a date and 3 a date with a time. Shared string 0 is `Лучник`.
fn workbook(sheets: &[(&str, &str)]) -> Vec<u8> {
    let relation = |id: usize, kind: &str, target: &str| {
        format!(r#"<Relationship Id="r{id}" Type="x/relationships/{kind}" Target="{target}"/>"#)
    };
    let (mut names, mut relations, mut parts) = (String::new(), String::new(), Vec::new());
    for (index, (name, xml)) in sheets.iter().enumerate() {
        names += &format!(r#"<sheet name="{name}" r:id="r{index}"/>"#);
        relations += &relation(index, "worksheet", &format!("{index}.xml"));
        parts.push((format!("xl/{index}.xml"), format!("<worksheet><sheetData>{xml}</sheetData></worksheet>")));
    }
    let styles = [0, 9, 14, 22].map(|id| format!(r#"<xf numFmtId="{id}"/>"#)).concat();
    let fixed = [
        ("_rels/.rels", format!("<Relationships>{}</Relationships>", relation(0, "officeDocument", "xl/workbook.xml"))),
        ("xl/workbook.xml", format!("<workbook><sheets>{names}</sheets></workbook>")),
        ("xl/_rels/workbook.xml.rels", format!("<Relationships>{relations}</Relationships>")),
        ("xl/styles.xml", format!("<styleSheet><cellXfs>{styles}</cellXfs></styleSheet>")),
        ("xl/sharedStrings.xml", "<sst><si><t>Лучник</t></si></sst>".to_owned()),
    ];
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in parts.into_iter().chain(fixed.map(|(name, text)| (name.to_owned(), text))) {
        archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn source(workbook: Vec<u8>, others: &[(&str, &str)]) -> Pipeline {
    let mut pipeline = Pipeline::new();
    pipeline.add_to_source("base", NamedBytes::new("units.xlsx", workbook));
    others.iter().for_each(|&(name, text)| _ = pipeline.add_to_source("base", NamedBytes::new(name, text)));
    pipeline
}

fn sample() -> Vec<u8> {
    let units = rows("Third draft\n\n|id|$concepts|Cost\n|Archer|Unit|15000\n# gone|Roc|Unit|1");
    let (notes, more) = (rows("Ask about|a secret"), rows("key|Speed\nArcher|1.125\n"));
    workbook(&[("Units", &units), ("Notes", &notes), ("More", &more), ("# Old", &more)])
}

#[test]
fn a_cell_is_what_the_sheet_held() {
    for (cell, expected) in [
        (r#"@t="s"><v>0</v>"#, r#""Лучник""#),
        (r#"@s="1"><v>0.15</v>"#, "0.15"),
        (r#"@t="b"><v>1</v>"#, "true"),
        ("@><f>1.1*100</f><v>110.00000000000001</v>", "110"),
        ("9007199254740992", "9007199254740992"),
        ("1e300", "1e+300"),
        (r#"@s="2"><v>45429</v>"#, r#""2024-05-17""#),
        (r#"@s="3"><v>45429.354166666664</v>"#, r#""2024-05-17 08:30:00""#),
        ("'001122", r#""001122""#),
        ("WAHR", r#""WAHR""#),
        ("a&#9;\"b\"&#10;c", r#""a\t\"b\"\nc""#),
        (r#"{"$ref": "x"}"#, r#""X""#),
        (r#"@t="str"><f>""</f><v></v>"#, "absent"),
    ] {
        let bytes = workbook(&[("S", &rows(&format!("id|$concepts|V\nX|U|{cell}")))]);
        assert_eq!(read(&clean(&source(bytes, &[])), "X.V"), expected, "{cell}");
    }
}

#[test]
fn every_sheet_with_a_key_column_is_read_and_baked() {
    let knowledge = clean(&source(sample(), &[]));
    assert_eq!(dump(&knowledge), r#"{"Archer":{"$concepts":["Unit"],"Cost":15000,"Speed":1.125}}"#);
    let bytes = knowledge.bake();
    assert!(!bytes.windows(6).any(|window| window == b"secret"));
    let baked = Knowledge::open(&bytes).unwrap();
    assert_eq!(baked.find_value("Archer.Cost").unwrap().place().to_string(), "units.xlsx:4:4 (Units!D4)");
    assert!(clean(Pipeline::new().add_sources_of(&baked)).bake() == bytes);
}

#[test]
fn a_fault_names_its_sheet_and_cell() {
    for (cell, fault) in [
        (r#"@t="e"><v>#DIV/0!</v>"#, "[failed-formula] units.xlsx:3:3: error: My units!C3: `#DIV/0!`"),
        ("@><f>A1</f><v/>", "[failed-formula] .. C3: this formula has no saved result"),
        ("many", "[wrong-type] units.xlsx:3:3: error: My units!C3:"),
        ("'15.000", "[doubtful-number] .. C3:"),
        (r#"1|@r="AB3"><v>1</v>"#, "[bad-column] units.xlsx:3:28: warning: My units!AB3:"),
    ] {
        let bytes = workbook(&[("My units", &rows(&format!("id|$concepts|N\nY|U|2\nX|U|{cell}")))]);
        only_fault(&source(bytes, &[("schema.json", r#"{"$aspects": {"N": "int"}}"#)]), fault);
    }
    for (text, fault) in [
        ("Name|$concepts\nX|U", "[missing-key] .. S!A1"),
        ("Name|Cost\nX|1", "[unread-file] units.xlsx: warning"),
        ("id|$concepts|N\nX|U|'15", "[text-among-numbers] .. S!C2"),
    ] {
        only_fault(&source(workbook(&[("S", &rows(text))]), &[]), fault);
    }
}

#[test]
fn what_was_exported_is_read_from_its_export() {
    let archer = |name| read(&clean(&source(sample(), &[(name, "id,$concepts,Cost\nArcher,Unit,7")])), "Archer");
    assert_eq!(archer("Units.CSV"), r#"{"Cost":7}"#);
    assert_eq!(archer("units - Units.csv"), r#"{"Cost":7,"Speed":1.125}"#);
    only_fault(&source(sample(), &[("other/units.csv", "id,Cost\nArcher,7")]), "[clash]");
}

#[test]
fn a_damaged_workbook_is_refused_or_harmless() {
    let (sound, mut random) = (sample(), Random::new(3));
    only_fault(&source(sound[..sound.len() / 2].into(), &[]), "[bad-workbook] units.xlsx: error");
    let backwards = rows(r#"@r="B2"><v>1</v>|@r="A1"><v>1</v>"#);
    only_fault(&source(workbook(&[("S", &backwards)]), &[]), "[bad-workbook] .. out of order");
    let expected = dump(&clean(&source(sound.clone(), &[])));
    for _ in 0..200 {
        let mut damaged = sound.clone();
        damaged[random.below(sound.len() as u64) as usize] ^= 1 << random.below(8);
        let pipeline = source(damaged, &[]);
        assert!(!faults(&pipeline).is_empty() || dump(&clean(&pipeline)) == expected);
    }
}

#[test]
fn a_small_file_cannot_ask_for_much_memory() {
    let sparse: String = (1..1000).map(|row| format!(r#"<row><c r="XFD{row}"><v>1</v></c></row>"#)).collect();
    only_fault(&source(workbook(&[("S", &sparse)]), &[]), "[limit] .. 4194304 cells");
    let with_size = |size: u32| {
        let mut bytes = sample();
        let entry = bytes.windows(4).position(|window| window == b"PK\x01\x02").unwrap();
        bytes[entry + 24..entry + 28].copy_from_slice(&size.to_le_bytes());
        source(bytes, &[])
    };
    only_fault(&with_size(1 << 30), "[limit] .. unpacked");
    only_fault(&with_size(1), "[bad-workbook]");
}

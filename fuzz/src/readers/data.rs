use std::io::{Cursor, Write};

use keel_core::base::NamedBytes;

use crate::samples::{self, named};
use crate::{Dice, Outcome, Target, bundle, exercise, mutate};

/// Data files, schemas and manifests, as the build reads them and as the editors do.
pub const JSON: Target = Target {
    seeds: || samples::data_sets().iter().map(|files| bundle::join(files)).collect(),
    mutate: mutate::bundle,
    run: |input| {
        let (files, mut dice) = (bundle::split(input), Dice::of(input));
        if let Some(file) = files.get(dice.below(files.len())) {
            exercise::document::run(file, &mut dice);
        }
        build(&files, &mut dice)
    },
};

/// A sheet of beings, on top of a schema with every type.
pub const CSV: Target = Target {
    seeds: || {
        let tabbed = samples::TOWERS.replace(';', "\t").replace('\n', "\r\n");
        let utf16 = "\u{FEFF}".encode_utf16().chain(tabbed.encode_utf16()).flat_map(u16::to_le_bytes).collect();
        let provinces = samples::first_lines(samples::PROVINCES, 6);
        vec![samples::TOWERS.into(), samples::UNITS.into(), provinces.into(), tabbed.into(), utf16]
    },
    mutate: mutate::sheet::mutate,
    run: |input| {
        let mut files = named(&[("host/schema.json", samples::SCHEMA), ("base/features.json", samples::FEATURES)]);
        files.push(NamedBytes::new("mod/sheet.csv", input));
        build(&files, &mut Dice::of(input))
    },
};

/// The parts of a workbook. They are packed for each run, or nearly every change would only break a checksum.
pub const WORKBOOK: Target = Target {
    seeds: || vec![bundle::join(&named(&WORKBOOK_PARTS))],
    mutate: mutate::bundle,
    run: |input| {
        let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
        let options = zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
        for part in bundle::split(input) {
            if archive.start_file(part.name, options).is_ok() {
                archive.write_all(&part.bytes).expect("memory takes every write");
            }
        }
        let Ok(bytes) = archive.finish() else { return Outcome::Refused };
        build(&[NamedBytes::new("base/a.xlsx", bytes.into_inner())], &mut Dice::of(input))
    },
};

const WORKBOOK_PARTS: [(&str, &str); 6] = [
    (
        "_rels/.rels",
        r#"<Relationships><Relationship Type="/relationships/officeDocument" Target="xl/workbook.xml"/></Relationships>"#,
    ),
    ("xl/workbook.xml", r#"<workbook><sheets><sheet name="Units" r:id="1"/></sheets></workbook>"#),
    (
        "xl/_rels/workbook.xml.rels",
        r#"<Relationships><Relationship Id="1" Type="/worksheet" Target="1.xml"/></Relationships>"#,
    ),
    ("xl/styles.xml", r#"<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="22"/></cellXfs></styleSheet>"#),
    ("xl/sharedStrings.xml", "<sst><si><t>id</t></si><si><t>$concepts</t></si><si><t>Born.At</t></si></sst>"),
    (
        "xl/1.xml",
        r#"<worksheet><dimension ref="A1:C3"/><sheetData>
        <row r="1"><c r="A1" t="s"><v>0</v></c><c t="s"><v>1</v></c><c t="s"><v>2</v></c></row>
        <row r="2"><c><v>7</v></c><c t="inlineStr"><is><t>Unit</t></is></c><c r="C2" s="1"><v>45429.5</v></c></row>
        <row r="3"><c t="b"><v>1</v></c><c t="str"><f>B2</f><v>Unit</v></c><c><v>0.15</v></c></row>
        </sheetData></worksheet>"#,
    ),
];

fn build(files: &[NamedBytes], dice: &mut Dice) -> Outcome {
    let Some(knowledge) = exercise::knowledge::build(files) else { return Outcome::Refused };
    exercise::knowledge::run_built(knowledge, dice);
    Outcome::Used
}

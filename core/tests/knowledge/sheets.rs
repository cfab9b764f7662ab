//! CSV and TSV, and formats that the host reads.

use keel_core::base::{ErrorKind, NamedBytes};
use keel_core::knowledge::Pipeline;

use crate::support::{clean, concepts, files, only_fault, read};

#[test]
fn a_sheet_reads_the_same_however_it_is_saved() {
    for text in [
        "$key,$concepts,$inherits,Move.Speed,Move.Flies,Name\n007,Unit|Horse,,1.5,true,\"A, \"\"B\"\"\"\nScout,,007,2,,\n",
        "Balance;;;;;\r\n;;;;;\r\nID;$Concepts;inherits;Move.Speed;Move.Flies;Name\r\n007;Unit | Horse;;1,5;TRUE;\"A, \"\"B\"\"\"\r\n\r\nScout;;007;2\r\n",
        "\u{FEFF}\tkey\t$concepts\t$inherits\tMove.Speed\tMove.Flies\tName\t$description\r\t007\tUnit|Horse\t\t1.5\tTrue\tA, \"B\"\tnote\r\tScout\t\t007\t2\t\t\t\t\r",
    ] {
        let knowledge = clean(&files(&[("a.csv", text)]));
        assert_eq!(read(&knowledge, "007"), r#"{"Move":{"Speed":1.5,"Flies":true},"Name":"A, \"B\""}"#, "{text:?}");
        assert_eq!(
            [read(&knowledge, "Scout.Move"), concepts(&knowledge, "Scout")],
            [r#"{"Speed":2,"Flies":true}"#, "Unit Horse"]
        );
    }
}

#[test]
fn marks_in_cells_and_further_tables_lose_nothing() {
    for (text, expected) in [
        ("Tint,id,$concepts\n# a note, with a comma\n#F00,X,U\n", r##"{"Tint":"#F00"}"##),
        ("id,$concepts,N\nX,U,\"15,000\"", r#"{"N":15000}"#),
        ("#,id,$concepts,N\n1,X,U,2\n\u{1A}", r#"{"N":2}"#),
        ("id;$concepts;N\nY;U;1\n\nM;id;$concepts\n2;X;U\n", r#"{"M":2}"#),
        ("id\t$concepts\tN\nX\tU\ta,b,c;d\nY\tU\te,f\n", r#"{"N":"a,b,c;d"}"#),
    ] {
        let knowledge = clean(&files(&[("a.csv", text), ("~$a.csv", "\u{5}a lock")]));
        assert_eq!(read(&knowledge, "X"), expected, "{text:?}");
    }
}

#[test]
fn a_header_may_start_with_a_hash() {
    for (text, expected) in [
        ("Units\n# Men,id,$concepts\n5,X,U", r##"{"# Men":5}"##),
        ("#Men;id;$concepts\n# a note, of May\n5;X;U", r##"{"#Men":5}"##),
        ("# id,$concepts,N\nX,U,2", r#"{"N":2}"#),
        ("# A,id,$concepts\n1,Y,U\n# B,$concepts,id\n2,U,X", r##"{"# B":2}"##),
        ("# was: name, id, cost\n# or: a, id\nid;$concepts;N\nX;U;2,5", r#"{"N":2.5}"#),
        ("# id,$concepts,Old\nid,$concepts,N\n# by id, key, or \"name\nX,U,2", r#"{"N":2}"#),
        ("$key,id,key,$concepts\nX,1,F,U", r#"{"id":1,"key":"F"}"#),
    ] {
        assert_eq!(read(&clean(&files(&[("a.csv", text)])), "X"), expected, "{text:?}");
    }
}

#[test]
fn a_column_settles_how_its_cells_are_read() {
    for (cells, expected) in [
        ("15%/2,5 %/-7%/0,07%", "0.15 0.025 -0.07 0.0007"),
        ("15.000/2,5/1.234.567/1\u{A0}200", "15000 2.5 1234567 1200"),
        ("1.125/0.5/1E3", "1.125 0.5 1000.0"),
        ("WAHR/FALSCH/PRAWDA/FAŁSZ/ЛОЖЬ", "true false true false false"),
        ("Vero/Luca", r#""Vero" "Luca""#),
        ("Faux", r#""Faux""#),
        ("FF0000/00E100/001122/112233/445566", r#""FF0000" "00E100" "001122" "112233" "445566""#),
        (
            "Rex/Fido/Bo/007/10E100/12345678901234567890/5",
            r#""Rex" "Fido" "Bo" "007" "10E100" "12345678901234567890" 5"#,
        ),
        ("Home/Gate/192.168.100.200/100 200", r#""Home" "Gate" "192.168.100.200" "100 200""#),
    ] {
        let rows: String = cells.split('/').enumerate().map(|(index, cell)| format!("\nB{index};U;{cell}")).collect();
        let knowledge = clean(&files(&[("a.csv", &format!("id;$concepts;V{rows}"))]));
        let values: Vec<_> = knowledge.being_names().map(|name| read(&knowledge, &format!("{name}.V"))).collect();
        assert_eq!(values.join(" "), expected);
    }
    let schema = r#"{"$aspects": {"N": "int", "F": "fixed", "L": {"type": "list", "items": "float"}, "T": "string"}}"#;
    let sheet = "id;$concepts;N;F;L;T\nX;U;15 000;12,5%;1.250|0.5;15.000";
    let knowledge = clean(&files(&[("a.csv", sheet), ("b.json", schema)]));
    assert_eq!(read(&knowledge, "X"), r#"{"N":15000,"F":0.125,"L":[1.25,0.5],"T":"15.000"}"#);
}

#[test]
fn a_column_cannot_reach_into_a_list() {
    let base =
        r#"{"$aspects": {"Kin": "list"}, "P": {"$U": {"Gear": {"Parts": [{"Armour": 5}]}}}, "X": {"$inherits": "P"}}"#;
    let with_column = |title: &str| files(&[("a.json", base), ("b.csv", &format!("id,{title}\nX,7"))]);
    for title in ["Gear.Parts[0]", "Gear.Parts[head].Armour", "Gear.Parts.0.Armour", "Gear.Parts.Armour", "Kin.0"] {
        only_fault(&with_column(title), "[bad-column] b.csv: .. error .. $$patch");
    }
    for title in ["Weight [kg]", "Speed[m/s]", "Levels.1.Cost", "Gear.Parts"] {
        assert_eq!(read(&clean(&with_column(title)), &format!("X.{title}")), "7");
    }
}

#[test]
fn the_schema_says_what_a_cell_is() {
    let schema = r#"{"$aspects": {"S": {"Code": "string", "On": "bool", "Big": "fixed", "Kin": {"type": "list", "items": "ref"},
        "Loot": {"type": "list", "items": {"N": "int"}}, "Stock": {"type": "map", "values": "string"}}}}"#;
    let sheet = "id;$concepts;$abstract;S.Code;S.On;S.Big;S.Kin;S.Loot;S.Stock.a;Free\nP;U;yes;010;WAHR;;x|x;\"[{\"\"N\"\": 1}]\";1;NaN\n";
    let heir = r#"{"X": {"$inherits": "P"}}"#;
    let knowledge = clean(&files(&[("a.csv", sheet), ("b.json", heir), ("z.json", schema)]));
    let expected = r#"{"S":{"Code":"010","On":true,"Kin":["X","X"],"Loot":[{"N":1}],"Stock":{"a":"1"}},"Free":"NaN"}"#;
    assert_eq!(read(&knowledge, "X"), expected);
    let knowledge = clean(&files(&[("a.csv", "id;$concepts;S.Big\nX;U;2000000000,1234567891"), ("z.json", schema)]));
    assert_eq!(knowledge.find_value("X.S.Big").unwrap().as_fixed(), "2000000000.1234567891".parse().ok());
}

#[test]
fn sheets_and_json_apply_in_one_order_and_cells_take_operators() {
    let knowledge = clean(&files(&[
        ("c.json", r#"{"X": {"N": {"$add": 1}}}"#),
        ("b.tsv", "id\tN\tR\nX\t{\"$mul\": 10}\t{\"$ref\": \"x\"}"),
        ("a.json", r#"{"X": {"$U": {"N": 2}}}"#),
    ]));
    assert_eq!(read(&knowledge, "X"), r#"{"N":21,"R":"X"}"#);
}

#[test]
fn what_a_sheet_would_lose_is_reported() {
    for (text, fault) in [
        ("name,$concepts\nX,U", "[missing-key] a.csv:1:1 .. `$key`"),
        ("id,$concepts\n,U", "[missing-key] a.csv:2:1"),
        ("id,$concepts,N\nX,U,1,5", "[bad-row] a.csv:2:7"),
        ("id,$concepts,,N\nX,U,7,1\nY,U,8,1", "[bad-column] a.csv:2:5: warning"),
        ("id,$concepts,$inherit\nX,U,", "[bad-column] a.csv:1:14 .. `$inherits`?"),
        ("id,$concepts,A,A.B\nX,U", "[bad-column] .. inside another"),
        ("id,$concepts,A.B,A\nX,U", "[bad-column] .. holds another"),
        ("id,$concepts,A..B\nX,U", "[bad-column] .. not a path"),
        ("id,$concepts,N,n\nX,U,1,2", "[duplicate-key] a.csv:1:16"),
        ("id,$concepts\nX,U\n#Y,U", "[commented-row] a.csv:3:1: warning"),
        ("id;$concepts\nX;\"U\nY;U", "[unclosed-quote] a.csv:2:3"),
        ("id,$concepts\nX,U\nx,V", "[duplicate-key] a.csv:3:1"),
        ("id,$concepts\nX,\"U\nY,U", "[unclosed-quote] a.csv:2:3"),
        ("id,$concepts,N\nX,U,5\nY,U,\"1,25\"", "[text-among-numbers] a.csv:3:5"),
        ("id,$concepts,N\nX,U,5\nY,U,n/a\nZ,U,6", "[text-among-numbers] a.csv:3:5"),
        ("id,$concepts,N\nX,U,#DIV/0!", "[failed-formula] a.csv:2:5"),
        ("id;$concepts;N\nX;U;1,5\nY;U;1.2", "[mixed-decimals] a.csv:2:5 .. a.csv:3:5"),
        ("id;$concepts;Men;Speed\nX;U;1.000;7,5", "[doubtful-number] a.csv:2:5: error .. `1000` .. `1.0000`"),
        ("id\t$concepts\tN\nX\tU\t7\nY\tU\t15,000\nZ\tU\t2,500", "[doubtful-number] a.csv:3:5: error"),
        ("id,$concepts,N\nX,U,$15\nY,U,$20", "[text-among-numbers] a.csv:2:5"),
        ("id,$concepts,N\nX,U,007\nY,U,123", "[code-as-number] a.csv:2:5: warning"),
        ("id,$concepts,N\nX,U,2024-05-17\nY,U,45429", "[text-among-numbers] a.csv:2:5: warning"),
        ("id,$concepts\nX,Unit\nY,Unit.", "[misspelt-name] a.csv:3:3: warning"),
        ("id,$concepts\nX,Unit\nY,Ｕｎｉｔ", "[misspelt-name] a.csv:3:3: warning"),
        ("id,$concepts,N\nX,U,00E100", "[code-as-number] a.csv:2:5: warning"),
        ("id,$concepts,Key\nX,U,F", "[doubtful-key] a.csv:1:14 .. `$key`"),
        ("$key,$concepts,$key\nX,U,F", "[doubtful-key] a.csv:1:16"),
        ("id,$concepts\nX,U\n# Men,id,$concepts\n", "[commented-row] a.csv:3:1"),
    ] {
        only_fault(&files(&[("a.csv", text)]), fault);
    }
}

#[test]
fn a_host_loader_hands_over_beings() {
    let mut pipeline = Pipeline::new();
    pipeline.accept_extension(".YAML").unwrap();
    pipeline.add_source(
        "s",
        vec![NamedBytes::new("units/Orc.yaml", "hp: 5"), NamedBytes::new("z.json", r#"{"Orc": {"Hp": {"$add": 1}}}"#)],
    );
    let file = pipeline.foreign_file(0).unwrap();
    assert_eq!((file.name, file.stem, file.bytes), ("units/Orc.yaml", "Orc", &b"hp: 5"[..]));
    only_fault(&pipeline, "[not-loaded] units/Orc.yaml: error");
    pipeline.reject(0, 3, 4, "tabs are not allowed").unwrap();
    only_fault(&pipeline, "[host-loader] units/Orc.yaml:3:4: error: tabs");
    pipeline.supply(0, br#"[{"$$line": 9, "$U": {"Hp": 5}}, {"$key": "Elf", "$U": {}}]"#.into()).unwrap();
    let knowledge = clean(&pipeline);
    assert_eq!([read(&knowledge, "Orc"), read(&knowledge, "Elf")], [r#"{"Hp":6}"#, "{}"]);
    assert_eq!(knowledge.find_value("Orc.Hp").unwrap().steps()[0].origin.place.to_string(), "units/Orc.yaml:9");
    assert_eq!(pipeline.supply(1, Vec::new()).unwrap_err().kind(), ErrorKind::NotFound);
}

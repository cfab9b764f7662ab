//! Provinces and countries in bulk, and as tables.

use keel_core::base::ErrorKind;
use keel_core::map::*;
use keel_core::table::{ColumnType, Operand, Shared, TableRef};

use crate::edits::peopled;
use crate::support::*;

#[test]
fn a_field_goes_in_and_out_as_any_integer_type() {
    let (mut map, field) = (peopled(), ProvinceField::Development);
    map.write_field(field, None, Vec::from_iter(231..=300u64)[..].into()).unwrap();
    map.write_field(field, Some(&[3, 1]), [7u8, 8][..].into()).unwrap();
    let (mut all, mut some) = ([0i32; 70], [0u8; 2]);
    map.read_field(field, None, (&mut all[..]).into()).unwrap();
    map.read_field(field, Some(&[2, 3]), (&mut some[..]).into()).unwrap();
    assert_eq!((&all[..4], all[69], some), (&[8, 232, 7, 234][..], 300, [232, 7]));

    use ErrorKind::*;
    assert_refused(map.read_field(field, Some(&[1, 70]), (&mut some[..]).into()), Overflow, "300 does not fit");
    assert_refused(map.read_field(field, Some(&[1, 71]), (&mut some[..]).into()), NotFound, "no province 71");
    assert_eq!(some, [232, 7]);
    assert_refused(map.write_field(field, None, some[..].into()), InvalidArgument, "2 values are given for 70");
    assert_refused(map.write_field(field, Some(&[1]), [u64::MAX][..].into()), InvalidArgument, "from 0 to 65535");
    assert_refused(map.write_field(field, Some(&[1]), [1.0f32][..].into()), WrongType, "integers");
}

#[test]
fn built_in_columns_show_the_maps_own_data() {
    let mut map = load(&files(&["AAB"], &[]));
    map.add_country("A", Colour::rgb(0, 1, 2)).unwrap();
    map.add_country("B", Colour::default()).unwrap();
    map.set_country_flags(2, u32::MAX).unwrap();
    map.add_terrain(Terrain::new("Bog")).unwrap();
    for (field, value) in ProvinceField::ALL.into_iter().zip([1, 2, 300, 1, 4]) {
        map.set(field, 2, value).unwrap();
    }
    let map = Shared::new(map);
    let read = |slot, name| {
        let (table, mut cells) = (TableRef::of(&map, slot), [0.0f64; 2]);
        let (column, mut ids) = (table.inspect(|table| table.find_column(name)).unwrap(), [0u32; 2]);
        match table.read(column, None, (&mut ids[..]).into()) {
            Ok(_) => cells = ids.map(f64::from),
            Err(_) => _ = table.read(column, None, (&mut cells[..]).into()).unwrap(),
        }
        cells
    };
    let names = ["owner", "controller", "development", "terrain", "flags", "pixels", "centre_x", "centre_y"];
    let cells = [[0.0, 1.0], [0.0, 2.0], [0.0, 300.0], [0.0, 1.0], [0.0, 4.0], [2.0, 1.0], [1.0, 2.5], [0.5, 0.5]];
    assert_eq!(names.map(|name| read(PROVINCE_TABLE, name)), cells);
    let cells = [[258.0, 0.0], [0.0, u32::MAX.into()], [1.0, 0.0]];
    assert_eq!(["colour", "flags", "province_count"].map(|name| read(COUNTRY_TABLE, name)), cells);
}

#[test]
fn owners_and_controllers_serve_as_keys() {
    let mut map = load(&files(&["ABC"], &[]));
    ["A", "B"].into_iter().for_each(|tag| _ = map.add_country(tag, Colour::default()).unwrap());
    map.write_field(ProvinceField::Owner, None, [2u8, 0, 2][..].into()).unwrap();
    map.write_field(ProvinceField::Controller, None, [1u8, 1, 2][..].into()).unwrap();
    let map = Shared::new(map);
    let (provinces, countries) = (TableRef::of(&map, PROVINCE_TABLE), TableRef::of(&map, COUNTRY_TABLE));
    let [count, peers] = [&countries, &provinces].map(|table| table.add_column("Count", ColumnType::Int32).unwrap());
    for (key, wanted) in [("owner", [2, 0, 2]), ("controller", [2, 2, 1])] {
        let (key, mut cells) = (provinces.inspect(|table| table.find_column(key)).unwrap(), [0; 3]);
        countries.sum_by(count, &provinces, key, Operand::Int(1)).unwrap();
        provinces.gather(peers, key, &countries, count).unwrap();
        provinces.read(peers, None, (&mut cells[..]).into()).unwrap();
        assert_eq!(cells, wanted);
    }
}

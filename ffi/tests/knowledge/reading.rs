//! Reads by name, by id and in bulk.

use std::ffi::CStr;
use std::mem::offset_of;
use std::ptr::{null, null_mut};

use keel::knowledge::*;
use keel::*;

use crate::support::{array, ok, refused, text_of};
use crate::{NUL, build, field, got, listed, value};

const CLUB: u32 = 1;
const ORC: u32 = 2;
const ELF: u32 = 3;
const UNIT: u32 = 2;

fn sample() -> KeelKnowledge {
    build(&[r#"{"$aspects": {"Cost": "fixed"}, "Club": {"$Item": {"Cost": 1.5}, "$renamedFrom": "Stick"},
        "Orc": {"$Unit": {"Body": {"Max": 300, "Speed": 2.5, "Flies": false, "Name": "Grok", "Weapon": {"$ref": "Club"},
                                   "Levels": [1, 2, 3], "Drops": [{"Item": "Club"}]}}},
        "Elf": {"$Unit": {"Body": {"Max": 40, "Speed": 4, "Flies": true, "Weapon": {"$ref": "Bow"}}}}}"#])
}

#[test]
fn names_lead_to_ids_and_back() {
    let knowledge = sample();
    unsafe {
        let being = |name: &CStr, out| keel_knowledge_find_being(knowledge, name.as_ptr(), NUL, out);
        assert_eq!([c"oRC", c"Stick"].map(|name| got(|out| being(name, out))), [ORC, CLUB]);
        refused(being(c"Ork", &mut 0), KEEL_ERROR_NOT_FOUND, "did you mean `Orc`?");
        refused(being(c"\xFF", &mut 0), KEEL_ERROR_INVALID_UTF8, "name");
        assert_eq!(got(|out| keel_knowledge_find_concept(knowledge, c"unit".as_ptr(), NUL, out)), UNIT);
        refused(keel_knowledge_find_concept(knowledge, c"Unt".as_ptr(), NUL, &mut 0), KEEL_ERROR_NOT_FOUND, "`Unit`?");
        let (body, max) = (field(knowledge, c"Body"), field(knowledge, c"body.max"));
        assert_eq!(got(|out| keel_knowledge_find_field(knowledge, body, c"Max".as_ptr(), NUL, out)), max);
        refused(
            keel_knowledge_find_field(knowledge, body, c"Mac".as_ptr(), NUL, &mut 0),
            KEEL_ERROR_NOT_FOUND,
            "`Body.Max`?",
        );

        let name = |which, id, b, c, n| keel_knowledge_get_name(knowledge, which, id, b, c, n);
        for (which, id, expected) in [
            (KEEL_KNOWLEDGE_NAME_BEING, ELF, "Elf"),
            (KEEL_KNOWLEDGE_NAME_CONCEPT, UNIT, "Unit"),
            (KEEL_KNOWLEDGE_NAME_FIELD, max, "Max"),
            (KEEL_KNOWLEDGE_NAME_FIELD_PATH, max, "Body.Max"),
        ] {
            assert_eq!(text_of(|b, c, n| name(which, id, b, c, n)), expected);
            refused(name(which, 0, null_mut(), 0, null_mut()), KEEL_ERROR_NOT_FOUND, "id 0");
        }
        refused(name(99, 1, null_mut(), 0, null_mut()), KEEL_ERROR_INVALID_ARGUMENT, "99");
    }
}

#[test]
fn everything_can_be_listed() {
    let knowledge = sample();
    unsafe {
        let info = got(|out| keel_knowledge_get_info(knowledge, out));
        assert_eq!((info.being_count, info.concept_count, info.field_count, info.source_count), (3, 2, 9, 1));
        assert_eq!(listed(|b, c, n| keel_knowledge_list_members(knowledge, UNIT, b, c, n)), [ORC, ELF]);
        assert_eq!(listed(|b, c, n| keel_knowledge_list_concepts(knowledge, ORC, b, c, n)), [UNIT]);
        assert_eq!(listed(|b, c, n| keel_knowledge_list_referrers(knowledge, CLUB, b, c, n)), [ORC]);
        assert_eq!([ORC, CLUB].map(|being| got(|out| keel_knowledge_is_member(knowledge, being, UNIT, out))), [1, 0]);
        let [cost, body, speed] = [c"Cost", c"Body", c"Body.Speed"].map(|path| field(knowledge, path));
        assert_eq!(listed(|b, c, n| keel_knowledge_list_fields(knowledge, 0, b, c, n)), [cost, body]);
        assert_eq!(listed(|b, c, n| keel_knowledge_list_fields(knowledge, body, b, c, n)).len(), 7);
        let infos = [cost, speed].map(|id| got(|out| keel_knowledge_get_field_info(knowledge, id, out)));
        assert_eq!(
            infos.map(|it| (it.parent, it.kind, it.declared)),
            [(0, KEEL_VALUE_FIXED, 1), (body, KEEL_VALUE_FLOAT, 0)]
        );
        for list in [
            keel_knowledge_list_members,
            keel_knowledge_list_concepts,
            keel_knowledge_list_referrers,
            keel_knowledge_list_fields,
        ] {
            refused(list(knowledge, 77, null_mut(), 0, null_mut()), KEEL_ERROR_NOT_FOUND, "id 77");
        }
    }
}

#[test]
fn reads_by_id_convert_what_is_exact_and_refuse_the_rest() {
    let knowledge = sample();
    let [cost, max, speed, flies, name, weapon] =
        [c"Cost", c"Body.Max", c"Body.Speed", c"Body.Flies", c"Body.Name", c"Body.Weapon"]
            .map(|path| field(knowledge, path));
    unsafe {
        assert_eq!(got(|out| keel_knowledge_get_int(knowledge, ORC, max, out)), 300);
        assert_eq!(got(|out| keel_knowledge_get_float(knowledge, ELF, speed, out)), 4.0);
        assert_eq!(got(|out| keel_knowledge_get_fixed(knowledge, CLUB, cost, out)), 3 << 31);
        assert_eq!(got(|out| keel_knowledge_get_bool(knowledge, ELF, flies, out)), 1);
        assert_eq!([ORC, ELF].map(|being| got(|out| keel_knowledge_get_ref(knowledge, being, weapon, out))), [CLUB, 0]);
        let text = |being, field| text_of(|b, c, n| keel_knowledge_get_string(knowledge, being, field, b, c, n));
        assert_eq!([text(ORC, name), text(ORC, weapon), text(ELF, weapon)], ["Grok", "Club", "Bow"]);
        let mut kept = 7;
        for (being, field, status, cause) in [
            (ORC, speed, KEEL_ERROR_WRONG_TYPE, "`Orc.Body.Speed` is 2.5, not a whole number"),
            (CLUB, max, KEEL_ERROR_NOT_FOUND, "`Club` has no `Body.Max`"),
            (0, max, KEEL_ERROR_NOT_FOUND, "no being with id 0"),
            (ORC, u32::MAX, KEEL_ERROR_NOT_FOUND, "no field"),
        ] {
            refused(keel_knowledge_get_int(knowledge, being, field, &mut kept), status, cause);
        }
        assert_eq!(kept, 7);
        refused(keel_knowledge_get_int(knowledge, ORC, max, null_mut()), KEEL_ERROR_NULL_POINTER, "value");
    }
}

#[test]
fn nested_values_can_be_walked() {
    let knowledge = sample();
    unsafe {
        let info = |value| got(|out| keel_knowledge_get_value_info(knowledge, value, out));
        let value_of = |being, field| got(|out| keel_knowledge_get_value(knowledge, being, field, out));
        let drops = field(knowledge, c"Body.Drops");
        assert_eq!([value_of(ORC, 0), value_of(ELF, drops)], [value(knowledge, c"Orc"), 0]);
        let item =
            got(|out| keel_knowledge_find_value(knowledge, value_of(ORC, drops), c"[0].item".as_ptr(), NUL, out));
        assert_eq!((info(item).kind, info(item).as_being), (KEEL_VALUE_STRING, CLUB));
        let body = info(value(knowledge, c"Orc.Body"));
        assert_eq!((body.kind, body.item_count), (KEEL_VALUE_OBJECT, 7));
        let [max, speed] = [0, 1].map(|index| info(body.first_item + index));
        assert_eq!(
            (max.as_int, max.is_whole, speed.as_float, speed.as_fixed, speed.is_whole),
            (300, 1, 2.5, 5 << 31, 0)
        );
        let part = |value, which, b, c, n| keel_knowledge_get_value_text(knowledge, value, which, b, c, n);
        assert_eq!(
            [KEEL_VALUE_TEXT_KEY, KEEL_VALUE_TEXT_CONTENT].map(|it| text_of(|b, c, n| part(item, it, b, c, n))),
            ["Item", "Club"]
        );
        refused(
            part(body.first_item, KEEL_VALUE_TEXT_CONTENT, null_mut(), 0, null_mut()),
            KEEL_ERROR_WRONG_TYPE,
            "300",
        );
        refused(part(0, KEEL_VALUE_TEXT_KEY, null_mut(), 0, null_mut()), KEEL_ERROR_NOT_FOUND, "no value");
        refused(
            keel_knowledge_find_value(knowledge, 0, c"Orc.Bdy".as_ptr(), NUL, &mut 0),
            KEEL_ERROR_NOT_FOUND,
            "`Body`?",
        );

        let mut levels = [0u16; 3];
        let mut read = |path| {
            keel_knowledge_read_items(knowledge, value(knowledge, path), &array(KEEL_TYPE_U16, &mut levels), null_mut())
        };
        ok(read(c"Orc.Body.Levels"));
        refused(read(c"Orc.Body.Drops"), KEEL_ERROR_WRONG_TYPE, "item 0 is an object");
        refused(read(c"Orc.Body.Max"), KEEL_ERROR_WRONG_TYPE, "not a list");
        assert_eq!(levels, [1, 2, 3]);
    }
}

#[test]
fn a_column_comes_whole_or_not_at_all() {
    let knowledge = sample();
    let read = |concept, path, values: KeelArray, present: *const KeelArray| unsafe {
        keel_knowledge_read_column(knowledge, concept, field(knowledge, path), &values, present, null_mut())
    };
    let mut pairs = [[-1f32; 2]; 2];
    ok(read(UNIT, c"Body.Speed", KeelArray { stride: 8, ..array(KEEL_TYPE_F32, &mut pairs) }, null()));
    assert_eq!(pairs, [[2.5, -1.0], [4.0, -1.0]]);
    let (mut all, mut present) = ([-1i32; 3], [9u8; 3]);
    refused(read(0, c"Body.Max", array(KEEL_TYPE_I32, &mut all), null()), KEEL_ERROR_NOT_FOUND, "`Club` has no");
    refused(read(UNIT, c"Body.Max", array(KEEL_TYPE_U8, &mut present), null()), KEEL_ERROR_WRONG_TYPE, "0 to 255");
    refused(read(0, c"Body.Max", array(KEEL_TYPE_I32, &mut all[..2]), null()), KEEL_ERROR_BUFFER_TOO_SMALL, "2 of 3");
    let flags = array(KEEL_TYPE_U16, &mut [0u16; 3]);
    refused(read(0, c"Body.Max", array(KEEL_TYPE_I32, &mut all), &flags), KEEL_ERROR_INVALID_ARGUMENT, "present");
    assert_eq!((all, present), ([-1; 3], [9; 3]));
    ok(read(0, c"Body.Max", array(KEEL_TYPE_I32, &mut all), &array(KEEL_TYPE_U8, &mut present)));
    assert_eq!((all, present), ([-1, 300, 40], [0, 1, 1]));
}

#[test]
fn a_layout_fills_the_hosts_structs() {
    #[derive(Clone, Copy, Debug, Default, PartialEq)]
    #[repr(C)]
    struct Body {
        speed: f64,
        cost: KeelFixed,
        weapon: u32,
        name: u32,
        max: u16,
        flies: u8,
        untouched: [u8; 5],
    }
    let knowledge = sample();
    let member = |path, element_type, offset: usize, mode| KeelLayoutMember {
        field: field(knowledge, path),
        element_type,
        offset: offset as u32,
        mode,
        ..Default::default()
    };
    let members = [
        member(c"Body.Max", KEEL_TYPE_U16, offset_of!(Body, max), KEEL_MEMBER_REQUIRED),
        member(c"Body.Speed", KEEL_TYPE_F64, offset_of!(Body, speed), KEEL_MEMBER_REQUIRED),
        member(c"Body.Weapon", KEEL_TYPE_U32, offset_of!(Body, weapon), KEEL_MEMBER_REQUIRED),
        member(c"Body.Flies", KEEL_TYPE_U8, offset_of!(Body, flies), KEEL_MEMBER_REQUIRED),
        member(c"Body.Name", KEEL_TYPE_U32, offset_of!(Body, name), KEEL_MEMBER_VALUE_ID),
        member(c"Cost", KEEL_TYPE_FIXED, offset_of!(Body, cost), KEEL_MEMBER_OPTIONAL),
    ];
    let create = |members: &[KeelLayoutMember], out| unsafe {
        keel_layout_create(knowledge, members.as_ptr(), members.len(), size_of::<KeelLayoutMember>(), out)
    };
    refused(create(&[members[0], members[0]], &mut 0), KEEL_ERROR_INVALID_ARGUMENT, "overlaps");
    refused(create(&[KeelLayoutMember { field: 0, ..members[0] }], &mut 0), KEEL_ERROR_NOT_FOUND, "id 0");
    refused(create(&[KeelLayoutMember { mode: 3, ..members[0] }], &mut 0), KEEL_ERROR_INVALID_ARGUMENT, "KEEL_MEMBER_");
    refused(
        create(&[KeelLayoutMember { mode: KEEL_MEMBER_VALUE_ID, ..members[0] }], &mut 0),
        KEEL_ERROR_INVALID_ARGUMENT,
        "32-bit",
    );
    let (layout, name) = (got(|out| create(&members, out)), value(knowledge, c"Orc.Body.Name"));
    ok(keel_knowledge_destroy(knowledge));

    let blank = Body { cost: -1, untouched: [7; 5], ..Default::default() };
    let mut bodies = [blank; 2];
    let read = |beings: [u32; 2], bodies: &mut [Body], stride| unsafe {
        keel_layout_read(layout, beings.as_ptr(), 2, bodies.as_mut_ptr().cast(), stride)
    };
    refused(read([ORC, CLUB], &mut bodies, 32), KEEL_ERROR_NOT_FOUND, "`Club` has no");
    refused(read([ORC, ELF], &mut bodies, 16), KEEL_ERROR_INVALID_ARGUMENT, "27 bytes");
    assert_eq!(bodies, [blank; 2]);
    ok(read([ELF, ORC], &mut bodies, 32));
    assert_eq!(
        bodies,
        [Body { speed: 4.0, max: 40, flies: 1, ..blank }, Body { speed: 2.5, weapon: CLUB, name, max: 300, ..blank }]
    );
    ok(keel_layout_destroy(layout));
}

//! Paths, through the C ABI.

#![expect(unsafe_code, reason = "the tests call the ABI as a host does")]

mod support;

use std::ffi::c_void;
use std::ptr::{null, null_mut};

use keel::map::*;
use keel::path::*;
use keel::*;
use support::{ok, refused, text_of};

const ONE: KeelFixed = 1 << 32;

/// One-way edges: from 1 to 4 by way of 2 for 1 + 2, or of 3 for 5 + 5; and from 5 to 1.
fn diamond() -> KeelMap {
    let (from, to, lengths) =
        ([1, 2, 1, 3, 5], [2, 4, 3, 4, 1], [1, 2, 5, 5, i64::from(i32::MAX)].map(|length| length * ONE));
    let (from, to, lengths, mut map) = (from.as_ptr(), to.as_ptr(), lengths.as_ptr(), 0);
    ok(unsafe {
        keel_map_create(&KeelEdgeList { from, to, lengths, edge_count: 5, ..Default::default() }, null(), 0, &mut map)
    });
    map
}

fn request(start: u32, goal: u32) -> KeelPathRequest {
    KeelPathRequest { start, goal, ..Default::default() }
}

fn add_profile(map: KeelMap, name: &str, options: *const KeelProfileOptions) -> u32 {
    let mut profile = 0;
    ok(unsafe { keel_profile_add(map, name.as_ptr().cast(), name.len(), options, &mut profile) });
    profile
}

fn try_find(map: KeelMap, request: KeelPathRequest) -> (KeelStatus, KeelPathResult) {
    let mut result = KeelPathResult::default();
    (unsafe { keel_path_find(map, &request, &mut result, null_mut(), null_mut(), 0) }, result)
}

#[track_caller]
fn find(map: KeelMap, request: KeelPathRequest) -> KeelPathResult {
    let (status, result) = try_find(map, request);
    ok(status);
    result
}

#[test]
fn a_route_comes_with_its_legs_or_tells_how_much_room_it_needs() {
    let (map, mut result, mut provinces, mut legs) = (diamond(), KeelPathResult::default(), [9; 4], [9; 4]);
    let mut call = |capacity| unsafe {
        (
            keel_path_find(map, &request(1, 4), &mut result, provinces.as_mut_ptr(), legs.as_mut_ptr(), capacity),
            result,
            provinces,
            legs,
        )
    };
    let (status, result, provinces, _) = call(2);
    refused(status, KEEL_ERROR_BUFFER_TOO_SMALL, "2 of 3");
    assert_eq!((result.length, result.cached, provinces), (3, 0, [9; 4]));
    let (status, result, provinces, legs) = call(4);
    ok(status);
    assert_eq!((result.status, result.cost, result.goal, result.cached), (KEEL_PATH_FOUND, 3 * ONE, 4, 1));
    assert_eq!((provinces, legs), ([1, 2, 4, 9], [0, ONE, 2 * ONE, 9]));
}

#[test]
fn every_field_of_a_request_counts_and_every_outcome_has_its_status() {
    let (map, two, plain) = (diamond(), [2].as_slice(), request(1, 4));
    for (request, status, cost) in [
        (KeelPathRequest { forbidden: two.as_ptr(), forbidden_count: 1, ..plain }, KEEL_PATH_FOUND, 10),
        (
            KeelPathRequest { avoided: two.as_ptr(), avoided_count: 1, avoid_factor: 3 * ONE, ..plain },
            KEEL_PATH_FOUND,
            5,
        ),
        (KeelPathRequest { avoided: two.as_ptr(), avoided_count: 1, ..request(1, 2) }, KEEL_PATH_FOUND, 10),
        (KeelPathRequest { has_max_cost: 1, ..plain }, KEEL_PATH_OVER_BUDGET, 0),
        (KeelPathRequest { max_cost: ONE, ..plain }, KEEL_PATH_FOUND, 3),
        (request(4, 1), KEEL_PATH_NO_ROUTE, 0),
        (request(0, 1), KEEL_PATH_INVALID_START, 0),
        (request(1, 6), KEEL_PATH_INVALID_GOAL, 0),
        (request(5, 4), KEEL_PATH_OVERFLOW, 0),
    ] {
        let result = find(map, request);
        assert_eq!((result.status, result.cost), (status, cost * ONE), "{request:?}");
    }
    assert_eq!([0, 1].map(|skip_cache| find(map, KeelPathRequest { skip_cache, ..plain }).cached), [1, 0]);
}

#[test]
fn bad_requests_are_refused() {
    let (map, plain, mut result) = (diamond(), request(1, 4), KeelPathResult::default());
    for (request, status, cause) in [
        (KeelPathRequest { profile: 3, ..plain }, KEEL_ERROR_NOT_FOUND, "no profile 3"),
        (KeelPathRequest { forbidden_count: 1, ..plain }, KEEL_ERROR_NULL_POINTER, "request->forbidden"),
        (KeelPathRequest { avoid_factor: 1, ..plain }, KEEL_ERROR_INVALID_ARGUMENT, "at least 1"),
        (KeelPathRequest { has_max_cost: 1, max_cost: -ONE, ..plain }, KEEL_ERROR_INVALID_ARGUMENT, "negative"),
        (KeelPathRequest { struct_size: 0, ..plain }, KEEL_ERROR_UNSUPPORTED_STRUCT, "request"),
    ] {
        refused(try_find(map, request).0, status, cause);
    }
    unsafe {
        refused(
            keel_path_find(map, null(), &mut result, null_mut(), null_mut(), 0),
            KEEL_ERROR_NULL_POINTER,
            "request",
        );
        refused(keel_path_find(map, &plain, null_mut(), null_mut(), null_mut(), 0), KEEL_ERROR_NULL_POINTER, "result");
    }
    ok(keel_map_destroy(map));
    refused(try_find(map, plain).0, KEEL_ERROR_STALE_HANDLE, "destroyed");
}

#[test]
fn profiles_are_added_charged_read_back_and_removed() {
    let (map, mut copy, mut found, mut listed, mut count) = (diamond(), 0, 0, [0; 4], 0);
    let steps = add_profile(map, "Steps", &KeelProfileOptions { ignore_lengths: 1, ..Default::default() });
    let cost = |profile| find(map, KeelPathRequest { profile, ..request(1, 4) }).cost / ONE;
    let (keys, charges, mut read) = ([2, 3], [KEEL_CHARGE_BLOCKED, 4 * ONE], [0; 2]);
    unsafe {
        assert_eq!(cost(steps), 2);
        ok(keel_profile_set_charges(map, steps, KEEL_BASIS_PROVINCE, keys.as_ptr(), charges.as_ptr(), 2));
        ok(keel_profile_copy(map, steps, c"Copy".as_ptr(), KEEL_NUL_TERMINATED, &mut copy));
        ok(keel_profile_reset_charges(map, copy, KEEL_BASIS_OWNER, 2 * ONE));
        ok(keel_profile_set_charge(map, copy, KEEL_BASIS_FLAG_CLEAR, 1, 3 * ONE));
        assert_eq!([cost(steps), cost(copy)], [5, 30]);

        let mixed = [ONE, -ONE];
        let status = keel_profile_set_charges(map, copy, KEEL_BASIS_PROVINCE, keys.as_ptr(), mixed.as_ptr(), 2);
        refused(status, KEEL_ERROR_INVALID_ARGUMENT, "negative");
        refused(keel_profile_set_charge(map, copy, 0, 1, ONE), KEEL_ERROR_INVALID_ARGUMENT, "KEEL_BASIS_");
        refused(keel_profile_set_charge(map, copy, KEEL_BASIS_TERRAIN, 1, ONE), KEEL_ERROR_NOT_FOUND, "no terrain 1");
        refused(keel_profile_copy(map, 0, c"copy".as_ptr(), 4, &mut found), KEEL_ERROR_ALREADY_EXISTS, "copy");
        refused(keel_profile_add(map, c"new".as_ptr(), 3, null(), null_mut()), KEEL_ERROR_NULL_POINTER, "profile");
        ok(keel_profile_get_charges(map, copy, KEEL_BASIS_PROVINCE, keys.as_ptr(), 2, read.as_mut_ptr()));
        assert_eq!(read, charges);

        ok(keel_profile_remove(map, steps));
        refused(keel_profile_remove(map, steps), KEEL_ERROR_NOT_FOUND, "no profile");
        ok(keel_profile_find(map, c"COPY".as_ptr(), 4, &mut found));
        ok(keel_map_list_profiles(map, listed.as_mut_ptr(), 4, &mut count));
        assert_eq!((found, &listed[..count]), (copy, &[copy][..]));
        assert_eq!(
            text_of(|buffer, capacity, needed| keel_profile_get_name(map, copy, buffer, capacity, needed)),
            "Copy"
        );
    }
}

#[test]
fn a_batch_lays_its_routes_one_after_another() {
    let (map, mut requests) = (diamond(), [request(1, 4), request(4, 1), request(3, 4)]);
    let (mut results, mut provinces, mut needed) = ([KeelPathResult::default(); 3], [0; 5], 0);
    let mut call = |requests: &[KeelPathRequest], count, capacity| unsafe {
        let strides = (size_of::<KeelPathRequest>(), size_of::<KeelPathResult>());
        let (requests, results, provinces) = (requests.as_ptr(), results.as_mut_ptr(), provinces.as_mut_ptr());
        keel_path_find_batch(
            map,
            requests,
            count,
            strides.0,
            results,
            strides.1,
            provinces,
            null_mut(),
            capacity,
            &mut needed,
        )
    };
    refused(call(&requests, 3, 4), KEEL_ERROR_BUFFER_TOO_SMALL, "4 of 5");
    refused(call(&requests, usize::MAX, 5), KEEL_ERROR_LIMIT_EXCEEDED, "1048576 requests");
    ok(call(&requests, 3, 5));
    requests[2].profile = 8;
    refused(call(&requests, 3, 5), KEEL_ERROR_NOT_FOUND, "request 2");
    assert_eq!((provinces, needed), ([1, 2, 4, 3, 4], 5));
    let spans = results.map(|result| (result.status, result.first, result.length));
    assert_eq!(spans, [(KEEL_PATH_FOUND, 0, 3), (KEEL_PATH_NO_ROUTE, 3, 0), (KEEL_PATH_FOUND, 3, 2)]);
}

#[test]
fn the_nearest_goal_a_range_a_flow_field_and_a_cost_table() {
    let (map, mut result, mut count) = (diamond(), KeelPathResult::default(), 0);
    let (mut ids, mut via, mut costs) = ([0; 4], [0; 4], [0; 4]);
    let within = KeelPathRequest { has_max_cost: 1, max_cost: 4 * ONE, ..request(1, 4) };
    unsafe {
        ok(keel_path_find_nearest(map, &request(1, 0), [3, 4].as_ptr(), 2, &mut result, null_mut(), null_mut(), 0));
        assert_eq!((result.goal, result.cost), (4, 3 * ONE));

        let status = keel_path_get_range(map, &within, null_mut(), null_mut(), null_mut(), 0, &mut count);
        refused(status, KEEL_ERROR_BUFFER_TOO_SMALL, "0 of 3");
        ok(keel_path_get_range(map, &within, ids.as_mut_ptr(), via.as_mut_ptr(), costs.as_mut_ptr(), 4, &mut count));
        assert_eq!((count, ids, via, costs), (3, [1, 2, 4, 0], [0, 1, 2, 0], [0, ONE, 3 * ONE, 0]));
        ok(keel_path_get_flow_field(map, &within, ids.as_mut_ptr(), via.as_mut_ptr(), null_mut(), 4, &mut count));
        assert_eq!((count, ids, via), (3, [4, 2, 1, 0], [0, 4, 2, 0]));
        let status =
            keel_path_get_flow_field(map, &request(0, 4), ids.as_mut_ptr(), null_mut(), null_mut(), 4, null_mut());
        refused(status, KEEL_ERROR_OVERFLOW, "province 4");

        let mut table = |starts: [u32; 2], count| {
            keel_path_get_cost_table(map, null(), starts.as_ptr(), count, [4, 2].as_ptr(), 2, costs.as_mut_ptr())
        };
        ok(table([1, 3], 2));
        refused(table([2, 5], 2), KEEL_ERROR_OVERFLOW, "from 5 to 4");
        refused(table([1, 3], usize::MAX), KEEL_ERROR_LIMIT_EXCEEDED, "cells");
        assert_eq!(costs, [3 * ONE, ONE, 5 * ONE, KEEL_COST_NO_ROUTE]);
    }
}

/// Answers with the context's flags for the step into its country, and charges the unit type for the others.
unsafe extern "C" fn price(user: *mut c_void, step: *const KeelPathStep, cost: *mut KeelFixed) -> u32 {
    let (map, step) = unsafe { (*user.cast::<KeelMap>(), *step) };
    assert_eq!(find(map, request(step.from, step.to)).cost, unsafe { *cost });
    assert_eq!((keel_profile_remove(map, 1), step.edge_kind), (KEEL_ERROR_BUSY, KEEL_EDGE_BORDER));
    unsafe { *cost = i64::from(step.unit_type as i32) * ONE };
    if step.to == step.country { step.flags } else { KEEL_PRICE_ALLOW }
}

#[test]
fn a_callback_gets_its_context_can_search_and_cannot_write() {
    let (mut map, mut result, mut provinces) = (diamond(), KeelPathResult::default(), [0; 3]);
    let mut call = |unit_type, flags, price| unsafe {
        let context = KeelPathContext { country: 2, unit_type, flags, ..Default::default() };
        let (user, route) = ((&raw mut map).cast(), provinces.as_mut_ptr());
        let status =
            keel_path_find_priced(map, &request(1, 4), &context, price, user, &mut result, route, null_mut(), 3);
        (status, result.status, result.cost / ONE, provinces[1])
    };
    assert_eq!(call(7, KEEL_PRICE_BLOCK, Some(price)), (KEEL_OK, KEEL_PATH_FOUND, 14, 3));
    assert_eq!(call(7, KEEL_PRICE_ABORT, Some(price)).1, KEEL_PATH_ABORTED);
    refused(call(7, 0, Some(price)).0, KEEL_ERROR_INVALID_ARGUMENT, "no KEEL_PRICE_");
    refused(call(u32::MAX, KEEL_PRICE_ALLOW, Some(price)).0, KEEL_ERROR_INVALID_ARGUMENT, "negative cost");
    refused(call(7, KEEL_PRICE_ALLOW, None).0, KEEL_ERROR_NULL_POINTER, "price");
    assert_eq!(add_profile(map, "writable again", null()), 1);
}

#[test]
fn settings_steer_the_cache_and_the_index() {
    let (map, mut done, mut counts) = (diamond(), 9, KeelPathStatistics::default());
    let configure = |settings| unsafe { keel_path_set_options(map, &settings) };
    let cached = || find(map, request(1, 4)).cached;
    ok(configure(KeelPathOptions {
        cache_frames: 1,
        acceleration: KEEL_ACCELERATION_ON_REQUEST,
        ..Default::default()
    }));
    assert_eq!([cached(), cached()], [0, 1]);
    ok(keel_path_next_frame(map));
    assert_eq!(cached(), 0);
    ok(keel_path_clear_cache(map));
    ok(unsafe { keel_path_prepare(map, 0, 0, &mut done) });
    assert_eq!((done, cached()), (1, 0));
    ok(unsafe { keel_path_get_statistics(map, &mut counts) });
    assert_eq!([counts.cache_hits, counts.cache_misses, counts.searches, counts.guided_searches], [1, 3, 3, 1]);
    assert!(counts.cache_entries == 1 && counts.index_bytes > 0);

    ok(configure(KeelPathOptions { no_cache: 1, ..Default::default() }));
    assert_eq!([cached(), cached()], [0, 0]);
    refused(
        configure(KeelPathOptions { acceleration: 3, ..Default::default() }),
        KEEL_ERROR_INVALID_ARGUMENT,
        "KEEL_ACCELERATION_",
    );
    refused(unsafe { keel_path_prepare(map, 5, 1, null_mut()) }, KEEL_ERROR_NOT_FOUND, "no profile 5");
}

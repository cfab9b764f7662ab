use std::cell::Cell;
use std::ffi::c_void;

use keel_core::base::{Fixed, Output, Result};
use keel_core::path::{PricedStep, Request, Route, Verdict};
use keel_core::refuse;

use super::request::{KeelPathRequest, KeelPathResult, require_capacity};
use crate::KeelFixed;
use crate::abi::{
    KeelStatus, Out, OutStruct, OutStructs, Outcome, growable, null, optional_output, read_struct, read_structs,
    required_struct, slice, with_kept,
};
use crate::map::{KeelMap, MAPS};

/// The most requests in one batch.
const MOST_REQUESTS: usize = 1 << 20;

thread_local! {
    static ROUTE: Cell<Route> = Cell::default();
    /// The requests borrow the caller's lists, so none is left here when a call returns.
    static BATCH: Cell<(Vec<Request<'static>>, Vec<Route>)> = Cell::default();
}

/// Who is moving. Keel only hands it on to the cost callback.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct KeelPathContext {
    /// `sizeof(KeelPathContext)`.
    pub struct_size: u32,
    /// The unit's country.
    pub country: u32,
    /// The game's number for the type of unit.
    pub unit_type: u32,
    /// Bits that are the game's to interpret.
    pub flags: u32,
}

/// A step that the cost callback is asked about.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct KeelPathStep {
    /// The size that the library's version of this struct has.
    pub struct_size: u32,
    /// Its edge.
    pub edge: u32,
    /// The edge's kind.
    pub edge_kind: u32,
    /// The province that it leaves.
    pub from: u32,
    /// The province that it enters.
    pub to: u32,
    /// From the context.
    pub country: u32,
    /// From the context.
    pub unit_type: u32,
    /// From the context.
    pub flags: u32,
}
growable!(KeelPathContext, KeelPathStep);

/// The step can be taken, for the cost as it now stands.
pub const KEEL_PRICE_ALLOW: u32 = 1;
/// The step cannot be taken.
pub const KEEL_PRICE_BLOCK: u32 = 2;
/// Stop the search, which gives `KEEL_PATH_ABORTED`.
pub const KEEL_PRICE_ABORT: u32 = 3;

/// The arrays that routes are written to.
struct RouteArrays<'a> {
    provinces: Output<'a, u32>,
    leg_costs: Output<'a, KeelFixed>,
    /// Unlimited when the caller passes neither array.
    capacity: usize,
}

impl RouteArrays<'_> {
    unsafe fn new(provinces: *mut u32, leg_costs: *mut KeelFixed, capacity: usize) -> Outcome<Self> {
        Ok(Self {
            provinces: optional_output(provinces, capacity, "provinces")?,
            leg_costs: optional_output(leg_costs, capacity, "leg_costs")?,
            capacity: if provinces.is_null() && leg_costs.is_null() { usize::MAX } else { capacity },
        })
    }

    fn write(&mut self, route: &Route, first: usize) {
        let end = first + route.provinces.len();
        if end <= self.provinces.room() {
            self.provinces.copy(first, &route.provinces);
        }
        if first < end && end <= self.leg_costs.room() {
            self.leg_costs.copy(first, &[0]);
            self.leg_costs.copy(first + 1, bytemuck::cast_slice(&route.leg_costs));
        }
    }
}

/// The body of an export that gives one route.
unsafe fn answer(
    request: *const KeelPathRequest,
    result: *mut KeelPathResult,
    mut arrays: RouteArrays<'_>,
    find: impl FnOnce(&Request<'_>, &mut Route) -> Result<()>,
) -> Outcome {
    let (request, result) = (required_struct(request, "request")?.checked()?, OutStruct::new(result, "result")?);
    with_kept(&ROUTE, |route| {
        find(&request, route)?;
        result.set(KeelPathResult::of(route, 0))?;
        require_capacity(route.provinces.len(), arrays.capacity).map(|()| arrays.write(route, 0))
    })
}

/// Finds the best route from the request's start to its goal. That there is none is a status in
/// `result`, and the call still gives `KEEL_OK`.
///
/// `provinces` gets the route, start and goal included, and `leg_costs` the cost of entering each of
/// them, which is 0 for the start. Either or both may be null. If `capacity` is less than the route's
/// length, the call gives `KEEL_ERROR_BUFFER_TOO_SMALL` and sets only `result`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_path_find(
    map: KeelMap,
    request: *const KeelPathRequest,
    result: *mut KeelPathResult,
    provinces: *mut u32,
    leg_costs: *mut KeelFixed,
    capacity: usize,
) -> KeelStatus {
    MAPS.with(map, |finder| {
        let arrays = RouteArrays::new(provinces, leg_costs, capacity)?;
        answer(request, result, arrays, |request, route| finder.read().find_path(request, route))
    })
}

/// `keel_path_find` to the nearest of `goals`, and of equally near ones to the lowest id. The request's
/// own goal is not read.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_path_find_nearest(
    map: KeelMap,
    request: *const KeelPathRequest,
    goals: *const u32,
    goal_count: usize,
    result: *mut KeelPathResult,
    provinces: *mut u32,
    leg_costs: *mut KeelFixed,
    capacity: usize,
) -> KeelStatus {
    MAPS.with(map, |finder| {
        let (goals, arrays) = (slice(goals, goal_count, "goals")?, RouteArrays::new(provinces, leg_costs, capacity)?);
        answer(request, result, arrays, |request, route| {
            finder.read().find_nearest(request.start, goals, &request.options, route)
        })
    })
}

/// `keel_path_find` with a callback that prices each step that the request allows. It gets `user`, the
/// step, and in `*cost` the profile's cost, which it may change to anything but a negative one. The
/// penalty for an avoided province comes on top. It returns a `KEEL_PRICE_*`. `context` may be null.
///
/// The callback runs on the calling thread, only during this call, and must not throw. Meanwhile the map
/// can be read and searched, and a change to it gives `KEEL_ERROR_BUSY`. Cache and index are not used.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_path_find_priced(
    map: KeelMap,
    request: *const KeelPathRequest,
    context: *const KeelPathContext,
    price: Option<unsafe extern "C" fn(user: *mut c_void, step: *const KeelPathStep, cost: *mut KeelFixed) -> u32>,
    user: *mut c_void,
    result: *mut KeelPathResult,
    provinces: *mut u32,
    leg_costs: *mut KeelFixed,
    capacity: usize,
) -> KeelStatus {
    MAPS.with(map, |finder| {
        let price = price.ok_or_else(|| null("price"))?;
        let KeelPathContext { country, unit_type, flags, .. } = read_struct(context, "context")?;
        answer(request, result, RouteArrays::new(provinces, leg_costs, capacity)?, |request, route| {
            let mut unknown = None;
            let ask = |PricedStep { edge, kind, from, to, cost }| {
                let (edge_kind, mut cost) = (kind.0.into(), cost.to_bits());
                let step = KeelPathStep { edge, edge_kind, from, to, country, unit_type, flags, ..Default::default() };
                match price(user, &step, &mut cost) {
                    KEEL_PRICE_ALLOW => Verdict::Cost(Fixed::from_bits(cost)),
                    KEEL_PRICE_BLOCK => Verdict::Block,
                    verdict => {
                        unknown = Some(verdict).filter(|&verdict| verdict != KEEL_PRICE_ABORT);
                        Verdict::Abort
                    }
                }
            };
            finder.lend().find_priced(request.start, &[request.goal], &request.options, ask, route)?;
            if let Some(verdict) = unknown {
                refuse!(InvalidArgument, "the cost callback returned {verdict}, which is no KEEL_PRICE_*");
            }
            Ok(())
        })
    })
}

/// `keel_path_find` for `count` requests, spread over Keel's threads, with a result for each in order.
/// The routes lie one after another in the arrays, each from its result's `first`, and `needed` is their
/// total length. If that is above `capacity`, the call gives `KEEL_ERROR_BUFFER_TOO_SMALL` and sets only
/// `results` and `needed`. If one request is refused, none is answered.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_path_find_batch(
    map: KeelMap,
    requests: *const KeelPathRequest,
    count: usize,
    request_stride: usize,
    results: *mut KeelPathResult,
    result_stride: usize,
    provinces: *mut u32,
    leg_costs: *mut KeelFixed,
    capacity: usize,
    needed: *mut usize,
) -> KeelStatus {
    MAPS.with(map, |finder| {
        if count > MOST_REQUESTS {
            refuse!(LimitExceeded, "a batch holds at most {MOST_REQUESTS} requests, not {count}");
        }
        let mut given = read_structs(requests, count, request_stride, "requests")?;
        let results = OutStructs::new(results, count, result_stride, std::ptr::null_mut(), "results")?;
        let mut arrays = RouteArrays::new(provinces, leg_costs, capacity)?;
        with_kept(&BATCH, |(requests, routes)| {
            routes.resize_with(routes.len().max(count), Route::default);
            let routes = &mut routes[..count];
            let read = given.try_for_each(|request| request?.checked().map(|request| requests.push(request)));
            let found = read.and_then(|()| Ok(finder.read().find_paths(|index| requests[index], routes)?));
            requests.clear();
            found?;

            let mut total = 0;
            results.set_from(routes.iter().map(|route| {
                total += route.provinces.len();
                KeelPathResult::of(route, total - route.provinces.len())
            }))?;
            Out::optional(needed).set(total)?;
            require_capacity(total, arrays.capacity)?;
            let mut first = 0;
            for route in routes {
                arrays.write(route, first);
                first += route.provinces.len();
            }
            Ok(())
        })
    })
}

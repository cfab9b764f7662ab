//! What an editor says about each built-in function.

const OVER: &str = "x in source where condition: value";

/// The parameters of a built-in function, and a sentence about it.
pub fn describe(name: &str) -> Option<(&'static str, &'static str)> {
    Some(match name {
        "min" => ("a, b", "The lowest of its arguments, or of the values in min(x in source: value)."),
        "max" => ("a, b", "The highest of its arguments, or of the values in max(x in source: value)."),
        "clamp" => ("x, low, high", "x, kept between two bounds."),
        "abs" => ("x", "x without its sign."),
        "floor" => ("x", "Rounds down to an int."),
        "ceil" => ("x", "Rounds up to an int."),
        "round" => ("x", "Rounds to the nearest int, with halves away from zero."),
        "sqrt" => ("x", "The square root."),
        "pow" => ("a, b", "a to the power of b."),
        "log" => ("x, base", "The logarithm, which is the natural one if there is no base."),
        "mod" => ("a, b", "The remainder, with the sign of b."),
        "muldiv" => ("a, b, c", "a * b / c with no overflow in between."),
        "toward" => ("x, target, step", "x moved by step, and never past target."),
        "size" => ("x", "The number of items, letters or rows."),
        "chance" => ("share", "True that often, as in chance(25%)."),
        "random" => ("low, high", "A random int; both ends are possible."),
        "uniform" => ("low, high", "A random fixed, from low and below high."),
        "once_in" => ("duration", "In an every rule: true once in that time, on average."),
        "prior" => ("x", "x from the stored columns as they were when the rule began."),
        "spawn" => ("table, column: value", "Adds a row, and gives it."),
        "print" => ("x", "Writes a line to the log."),
        "stacks" => ("row, being", "How many times a modifier is applied to a row."),
        "cost" => ("route, from, to", "The least cost of a way, or blocked if there is none."),
        "path" => ("route, from, to", "The cheapest way as a list with both ends, or []."),
        "sees" => ("route, a, b", "Whether no cell between the two is blocked."),
        "beside" => ("route, from, cell", "The nearest open cell from which a blocked one could be entered."),
        "reach" => ("route, from, budget", "The places within a cost, nearest first."),
        "within" => ("table, place, radius", "The table's places or rows that are no further off, by id."),
        "distance" => ("a, b", "The straight distance; on hexes, the steps."),
        "nearest" => ("route, from, x in table where condition", "The place or row that is cheapest to reach."),
        "sum" => (OVER, "The sum of the values."),
        "average" => (OVER, "The mean of the values."),
        "any" => (OVER, "Whether any value is true."),
        "all" => (OVER, "Whether every value is true."),
        "count" => ("x in source where condition", "How many items there are."),
        "first" => ("x in source where condition", "The first item."),
        "best" => (OVER, "The item with the highest value."),
        "top" => ("n, x in source where condition: value", "A list of the n items with the highest values."),
        "pick" => ("x in source where condition: weight", "A random item."),
        "each" => (OVER, "The values, as a list."),
        "range" => ("from, to", "After in: the ints from from, without to."),
        "chain" => ("row, link", "After in: the row's link, that row's link, and so on."),
        _ => return None,
    })
}

#[test]
fn every_built_in_function_is_described() {
    crate::rules::check::built_in_functions().for_each(|name| assert!(describe(name).is_some(), "{name}"));
}

//! Subsystems and their order.

//! State machines for crowds.

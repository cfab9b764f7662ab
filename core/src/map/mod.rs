//! Provinces, countries and adjacency.

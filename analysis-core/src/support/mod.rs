//! Flat data structures that the analyses share. None is public.

mod buckets;
mod index;
mod nest;
mod range_min;
mod shape;

pub(crate) use buckets::Buckets;
pub(crate) use index::{Index, Table, clear_for, index_type, refill_with};
pub(crate) use nest::{Group, Nest};
pub(crate) use range_min::RangeMin;
pub(crate) use shape::{Place, Shape};

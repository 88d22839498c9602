//! Meetpoint's analyses on petgraph graphs, and petgraph's on Meetpoint's.

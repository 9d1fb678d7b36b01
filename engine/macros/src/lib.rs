//! Derive macros for `khora-engine`.

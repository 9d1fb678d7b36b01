//! CRPECS, the chunked relational page ECS.

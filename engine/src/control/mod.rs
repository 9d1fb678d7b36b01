//! The DCC, which sees agents only as messages.

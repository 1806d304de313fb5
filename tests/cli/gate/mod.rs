//! What the gate looks at, and what it says of the rest.

//! Tests of the library and the program from outside. They are one binary, so that they link once.

mod command_line;
mod embedding;
mod files;
mod findings;
mod layers;
mod measures;
mod naive;
mod objectives;
mod support;

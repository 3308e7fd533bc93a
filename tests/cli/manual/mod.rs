//! The manual is true: its examples run, its links lead somewhere, and the code is laid out as it says.

mod commands;
mod examples;
mod layout;
mod links;
mod pages;

//! Values as text, in the layout that Lune's `print` and `stdio.format` give them.

use std::io::Write;

use anstyle::{AnsiColor, Style};

use crate::vm::{Kind, Lua};

const MAX_DEPTH: usize = 4;
const INDENT: &str = "    ";

const KEYWORD: Style = AnsiColor::Yellow.on_default();
const NUMBER: Style = AnsiColor::Cyan.on_default();
const STRING: Style = AnsiColor::Green.on_default();
const OBJECT: Style = AnsiColor::Magenta.on_default();
const PUNCTUATION: Style = Style::new().dimmed();

/// A call's arguments, with a space between them.
pub fn arguments(lua: &Lua, has_color: bool) -> Vec<u8> {
    let mut printer = Printer { lua, has_color, text: Vec::new(), open_tables: Vec::new() };
    for index in 1..=lua.arg_count() {
        if index > 1 {
            printer.text.push(b' ');
        }
        printer.value(index);
    }
    printer.text
}

struct Printer<'a> {
    lua: &'a Lua,
    has_color: bool,
    text: Vec<u8>,
    /// The identities of the tables around the value being printed.
    open_tables: Vec<usize>,
}

/// In the order that keys are printed.
#[derive(PartialEq, PartialOrd)]
enum Key {
    Number(f64),
    Text(Vec<u8>),
    Other,
}

impl Printer<'_> {
    fn paint(&mut self, style: Style, text: impl AsRef<[u8]>) {
        let style = if self.has_color { style } else { Style::new() };
        _ = write!(self.text, "{style}");
        self.text.extend_from_slice(text.as_ref());
        _ = write!(self.text, "{style:#}");
    }

    fn value(&mut self, index: i32) {
        let lua = self.lua;
        match lua.kind(index) {
            Kind::Nil => self.paint(KEYWORD, "nil"),
            Kind::Boolean => self.paint(KEYWORD, lua.is_truthy(index).to_string()),
            Kind::Number => self.paint(NUMBER, lua.read::<f64>(index).unwrap_or_default().to_string()),
            Kind::String if self.open_tables.is_empty() => {
                self.text.extend_from_slice(lua.read(index).unwrap_or_default())
            }
            Kind::String => self.paint(STRING, quoted(&lua.read::<Vec<u8>>(index).unwrap_or_default())),
            Kind::Table => self.table(index),
            Kind::Other => self.paint(NUMBER, lua.describe(index)),
            Kind::Vector => self.paint(OBJECT, format!("<{}({})>", lua.type_name(index), lua.describe(index))),
            _ => {
                let (name, text) = self.labels(index);
                let name = name.unwrap_or_else(|| lua.type_name(index));
                self.paint(OBJECT, text.map_or_else(|| format!("<{name}>"), |text| format!("<{name}({text})>")));
            }
        }
    }

    /// What a value's `__type` and `__tostring` say of it.
    fn labels(&self, index: i32) -> (Option<String>, Option<String>) {
        let (lua, metatable) = (self.lua, self.lua.push_metatable_of(index));
        let labels = if lua.kind(metatable) == Kind::Table {
            let has_text = lua.kind(lua.push_field(metatable, "__tostring")) != Kind::Nil;
            (lua.field(metatable, "__type"), has_text.then(|| lua.describe(index)))
        } else {
            (None, None)
        };
        lua.truncate(metatable - 1);
        labels
    }

    fn table(&mut self, table: i32) {
        let identity = self.lua.identity(table);
        match self.labels(table) {
            (Some(name), Some(text)) => self.text.extend(format!("<{name}({text})>").bytes()),
            (Some(name), None) => self.text.extend(format!("<{name}>").bytes()),
            (None, Some(text)) => self.text.extend(text.bytes()),
            _ if self.open_tables.len() >= MAX_DEPTH => self.paint(PUNCTUATION, "{ ... }"),
            _ if self.open_tables.contains(&identity) => self.paint(PUNCTUATION, "{ recursive }"),
            _ => {
                self.open_tables.push(identity);
                self.entries(table);
                self.open_tables.pop();
            }
        }
    }

    fn entries(&mut self, table: i32) {
        let (lua, top, mut keys) = (self.lua, self.lua.top(), Vec::new());
        // A `__tostring` may change the table, so its keys are set aside first.
        let held = lua.push_table(0, 0);
        _ = lua.for_each(table, |key, _| {
            let order = match lua.kind(key) {
                Kind::Number => lua.read(key).map(Key::Number),
                Kind::String => lua.read(key).map(Key::Text),
                _ => None,
            };
            keys.push((order.unwrap_or(Key::Other), keys.len() as i32 + 1));
            lua.push_copy(key);
            lua.set_item(held, keys.len() as i32);
            Ok(())
        });
        keys.sort_by(|left, right| left.partial_cmp(right).unwrap_or(std::cmp::Ordering::Equal));
        let is_list = keys.iter().zip(1..).all(|((key, _), position)| *key == Key::Number(position.into()));

        self.paint(PUNCTUATION, "{");
        for (key, position) in &keys {
            self.new_line(self.open_tables.len());
            let slot = lua.push_item(held, *position);
            if !is_list {
                self.key(key, slot);
            }
            self.value(lua.push_field(table, Slot(slot)));
            self.paint(PUNCTUATION, ",");
            lua.truncate(held);
        }
        if keys.is_empty() {
            self.text.push(b' ')
        } else {
            self.new_line(self.open_tables.len() - 1)
        }
        self.paint(PUNCTUATION, "}");
        lua.truncate(top);
    }

    fn key(&mut self, key: &Key, slot: i32) {
        match key {
            Key::Text(name) if is_name(name) => self.text.extend_from_slice(name),
            _ => {
                self.paint(PUNCTUATION, "[");
                self.value(slot);
                self.paint(PUNCTUATION, "]");
            }
        }
        self.paint(PUNCTUATION, " = ");
    }

    fn new_line(&mut self, depth: usize) {
        self.text.push(b'\n');
        (0..depth).for_each(|_| self.text.extend_from_slice(INDENT.as_bytes()));
    }
}

struct Slot(i32);

impl crate::vm::ToLua for Slot {
    fn push_onto(self, lua: &Lua) {
        lua.push_copy(self.0);
    }
}

fn is_name(text: &[u8]) -> bool {
    text.first().is_some_and(u8::is_ascii_alphabetic)
        && text.iter().all(|&byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

fn quoted(text: &[u8]) -> Vec<u8> {
    let mut quoted = vec![b'"'];
    for &byte in text {
        match byte {
            b'"' | b'\t' | b'\r' | b'\n' => quoted.extend(byte.escape_ascii()),
            _ => quoted.push(byte),
        }
    }
    quoted.push(b'"');
    quoted
}

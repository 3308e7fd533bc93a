//! Tables, metatables and environments. Access is raw, so no metamethod runs, but in `push_indexed` and `assign`.

use mlua_sys as ffi;

use super::convert::{FromLua, Nil, ToLua};
use super::native::Result;
use super::stack::{Kind, Lua, Ref};

// SAFETY, for each block below: `table` and `filled` check the slots and types that Luau assumes.
impl Lua {
    #[inline]
    fn table(&self, index: i32) -> i32 {
        assert_eq!(self.kind(index), Kind::Table);
        index
    }

    /// Checks that `count` values above the arguments are there to be consumed.
    #[inline]
    pub(super) fn filled(&self, count: i32) {
        assert!(count >= 0 && self.top() - count >= self.args, "arguments must stay on the stack");
    }

    /// Pushes an empty table and returns its slot.
    pub fn push_table(&self, items: usize, fields: usize) -> i32 {
        // SAFETY: the sizes are only hints.
        unsafe { ffi::lua_createtable(self.state, items.min(1 << 24) as i32, fields.min(1 << 24) as i32) };
        self.top()
    }

    /// An empty table that does not keep its keys alive.
    pub fn new_weak_table(&self) -> Ref {
        let (table, metatable) = (self.push_table(0, 0), self.push_table(0, 1));
        self.set_field(metatable, "__mode", "k");
        self.set_metatable(table);
        self.hold_top()
    }

    /// Pushes the VM's globals and returns their slot. A script can replace those of its thread, but not these.
    pub fn push_globals(&self) -> i32 {
        // SAFETY: the key came from `lua_ref`, and is never given back.
        unsafe { ffi::lua_rawgeti_(self.state, ffi::LUA_REGISTRYINDEX, self.machine.globals) };
        self.top()
    }

    pub fn length(&self, table: i32) -> i32 {
        // SAFETY: see above.
        unsafe { ffi::lua_objlen_(self.state, self.table(table)) }
    }

    /// Pushes `table[position]` and returns its slot.
    pub fn push_item(&self, table: i32, position: i32) -> i32 {
        // SAFETY: see above.
        unsafe { ffi::lua_rawgeti_(self.state, self.table(table), position) };
        self.top()
    }

    /// Pops a value into `table[position]`.
    pub fn set_item(&self, table: i32, position: i32) {
        self.filled(1);
        // SAFETY: see above.
        unsafe { ffi::lua_rawseti_(self.state, self.table(table), position) }
    }

    /// Pushes `table[key]` and returns its slot.
    pub fn push_field(&self, table: i32, key: impl ToLua) -> i32 {
        self.push(key);
        // SAFETY: see above.
        unsafe { ffi::lua_rawget(self.state, self.table(table)) };
        self.top()
    }

    /// As [`Self::push_field`], for the key in a slot.
    pub fn push_raw(&self, table: i32, key: i32) -> i32 {
        self.push_copy(key);
        // SAFETY: see above.
        unsafe { ffi::lua_rawget(self.state, self.table(table)) };
        self.top()
    }

    /// As [`Self::push_raw`], but as a script would read it. An error in a metamethod unwinds.
    pub fn push_indexed(&self, table: i32, key: i32) -> i32 {
        self.push_copy(key);
        // SAFETY: see above.
        unsafe { ffi::lua_gettable(self.state, self.table(table)) };
        self.top()
    }

    /// `table[key] = value` as a script would do it, for values in slots. An error in a metamethod unwinds.
    pub fn assign(&self, table: i32, key: i32, value: i32) {
        self.push_copy(key);
        self.push_copy(value);
        // SAFETY: see above.
        unsafe { ffi::lua_settable(self.state, self.table(table)) }
    }

    pub fn field<T: for<'a> FromLua<'a>>(&self, table: i32, key: &str) -> Option<T> {
        self.push_field(table, key);
        self.take()
    }

    /// The array part of a table, or nothing if one of its items is of another type.
    pub fn items<T: for<'a> FromLua<'a>>(&self, table: i32) -> Option<Vec<T>> {
        let read = |position| {
            self.push_item(table, position);
            self.take()
        };
        (self.kind(table) == Kind::Table).then(|| (1..=self.length(table)).map(read).collect())?
    }

    /// Pops a value, then its key, into a table.
    pub fn set_pair(&self, table: i32) {
        self.filled(2);
        // SAFETY: see above.
        unsafe { ffi::lua_rawset(self.state, self.table(table)) }
    }

    pub fn set_field(&self, table: i32, key: impl ToLua, value: impl ToLua) {
        self.push(key);
        self.push(value);
        self.set_pair(table);
    }

    /// Pops a value into `table[key]`.
    pub fn store(&self, table: i32, key: impl ToLua) {
        let value = self.top();
        self.push(key);
        self.push_copy(value);
        self.set_pair(table);
        self.pop(1);
    }

    /// Calls `visit` with the slots of each key and value.
    pub fn for_each(&self, table: i32, mut visit: impl FnMut(i32, i32) -> Result<()>) -> Result<()> {
        let (top, mut cursor) = (self.top(), 0);
        loop {
            // SAFETY: see above; the cursor is the one that Luau last returned.
            cursor = unsafe { ffi::lua_rawiter(self.state, self.table(table), cursor) };
            if cursor < 0 {
                return Ok(());
            }
            visit(top + 1, top + 2)?;
            self.truncate(top);
        }
    }

    pub fn has_metatable(&self, index: i32) -> bool {
        // SAFETY: see above.
        let has_one = unsafe { ffi::lua_getmetatable(self.state, self.table(index)) != 0 };
        self.pop(has_one.into());
        has_one
    }

    /// Pushes the metatable of any value, even a locked one, or else nil. Returns its slot.
    pub fn push_metatable_of(&self, index: i32) -> i32 {
        // SAFETY: any positive slot may be read.
        if unsafe { ffi::lua_getmetatable(self.state, self.slot(index)) } == 0 {
            self.push(Nil);
        }
        self.top()
    }

    /// Pushes a table with the same pairs and no metatable, and returns its slot.
    pub fn push_shallow_copy(&self, table: i32) -> i32 {
        let copy = self.push_table(0, 0);
        _ = self.for_each(table, |key, value| {
            self.push_copy(key);
            self.push_copy(value);
            self.set_pair(copy);
            Ok(())
        });
        copy
    }

    pub fn freeze(&self, table: i32) {
        // SAFETY: see above.
        unsafe { ffi::lua_setreadonly(self.state, self.table(table), 1) }
    }

    /// Whether Luau may cache the globals of code that runs in this table, and call builtins directly.
    pub fn set_stable_environment(&self, table: i32, stable: bool) {
        // SAFETY: see above.
        unsafe { ffi::lua_setsafeenv(self.state, self.table(table), stable.into()) }
    }

    /// Pops a table, and makes it the metatable of a value; for a vector or a handle, of all of them.
    pub fn set_metatable(&self, index: i32) {
        self.filled(1);
        assert!(index < self.table(self.top()));
        // SAFETY: see above.
        unsafe { ffi::lua_setmetatable(self.state, self.slot(index)) };
    }

    /// Makes the globals, their libraries and the string metatable read-only.
    pub fn freeze_globals(&self) {
        // SAFETY: needs only a live thread.
        unsafe { ffi::luaL_sandbox_(self.state) }
    }
}

//! Bytecode that a script gives to `luau.load`.

use crate::support::Project;

const COMPILE: &str = "local luau = require('@lune/luau')
    local code = luau.compile('local t = {} for i = 1, 10 do t[i] = tostring(i) end return #t')";

#[test]
fn in_a_spec_whole_bytecode_loads_and_damaged_bytecode_is_an_error() {
    let body = format!(
        "{COMPILE}
        assert(luau.load(code)() == 10 and luau.load(buffer.fromstring(code))() == 10)
        for at = 1, #code - 1 do
            local changed = code:sub(1, at - 1) .. string.char(255 - code:byte(at)) .. code:sub(at + 1)
            assert(not pcall(luau.load, code:sub(1, at)) and not pcall(luau.load, changed))
        end
        luau.load(code:sub(1, #code // 2))"
    );
    Project::with_test(&body).test(&[]).fails_with("this bytecode is damaged");
}

#[test]
fn only_a_script_loads_bytecode_from_a_file() {
    let load = "assert(require('@lune/luau').load(require('@lune/fs').readFile('Saved.luau'))() == 10)";
    let project = Project::empty()
        .file("save.luau", format!("{COMPILE} require('@lune/fs').writeFile('Saved.luau', code)"))
        .file("load.luau", load);
    project.run_in("", &["run", "save"]).exits(0);
    project.run_in("", &["run", "load"]).exits(0);
    let spec = format!(
        "return {{ a = function()
            assert(not pcall(require, './Saved') and not loadstring(require('@lune/fs').readFile('Saved.luau')))
            {load}
        end }}"
    );
    project.file("a.spec.luau", spec).test(&[]).fails_with("load its source instead");
}

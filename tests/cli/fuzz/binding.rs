//! What a script can do to the binding layer itself.

use crate::support::Project;

#[test]
fn every_function_on_the_stack_of_the_main_thread_is_safe_to_call() {
    // An error value is printed on the main thread.
    let body = "local found = {}
        local function collect()
            for level = 2, 20 do table.insert(found, (debug.info(level, 'f'))) end
            return 'collected'
        end
        task.defer(error, setmetatable({}, { __tostring = collect }))
        task.wait()
        for _, callback in found do
            print(pcall(callback))
            print(pcall(callback, workspace))
            print(coroutine.resume(coroutine.create(callback), workspace))
        end";
    Project::with_test(body).test(&["-v"]).fails_with("collected").has("false this function belongs to the scheduler");
}

#[test]
fn a_limit_unwinds_through_native_frames_and_leaves_the_vm_usable() {
    let spec = "local shared, bindable = SharedTable.new(), Instance.new('BindableFunction')
        local function hoard() local kept = {} while true do table.insert(kept, buffer.create(1e6)) end end
        function bindable.OnInvoke()
            SharedTable.update(shared, 'a', function() print(setmetatable({}, { __tostring = hoard })) end)
        end
        return { a = function() pcall(bindable.Invoke, bindable) end, b = function() shared.a = { 1 } end }";
    let project = Project::game().file("src/a.spec.luau", spec).settings("memory-limit = 32");
    project.test(&[]).ends(1, "FAILED  1 passed, 1 failed").has("32 MB of memory");
}

#[test]
fn no_chain_of_values_is_too_long_to_free() {
    let body = "local chain = SharedTable.new()
        for _ = 1, 1e6 do chain = SharedTable.new({ chain }) end
        local watch = setmetatable({ chain }, { __mode = 'v' })
        chain = nil
        while watch[1] do buffer.create(1e7) end
        for _ = 1, 100 do buffer.create(1e7) end
        local key = ValueCurveKey.new(0, 1, Enum.KeyInterpolationMode.Linear)
        assert(not pcall(function() key.Value = key end) and not pcall(function() key.Value = SharedTable.new() end))";
    Project::with_test(body).settings("test-timeout = 600").test(&[]).passes(1);
}

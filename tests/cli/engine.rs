//! Most of the engine's behaviour is specified in Luau, in `tests/engine`.

use std::fs;

use crate::support::Project;

#[test]
fn engine_specs_pass_in_both_signal_modes() {
    let project = Project::copy_of("tests/engine");
    // Counted in the source, so that no spec can drop out of the run unseen.
    let declaration = regex::Regex::new(r"(?m)^\t(\[.+\]|\w+) = function").unwrap();
    let files = ignore::Walk::new(project.path("tests")).flatten().filter(|entry| entry.path().is_file());
    let sources = files.filter(|file| file.file_name() != "Support.luau").map(|file| fs::read_to_string(file.path()));
    let declared: usize = sources.map(|source| declaration.find_iter(&source.unwrap()).count()).sum();
    assert!(declared >= 202, "only {declared} tests are declared");
    for mode in ["immediate", "deferred"] {
        project.test(&["--signal-behavior", mode]).passes(declared).lacks("WARN").lacks("skipped");
    }
}

const WHEN_HANDLERS_RUN: &str = r#"
    local folder, log = Instance.new("Folder"), {}
    folder.ChildAdded:Connect(function() table.insert(log, "added") end)
    folder.Changed:Connect(function() table.insert(log, "changed") end)
    Instance.new("Folder", folder)
    folder.Name = "Other"
    table.insert(log, "caller")
    task.wait()
    print(table.concat(log, " "))"#;

#[test]
fn the_place_chooses_the_signal_mode_and_a_setting_overrides_it() {
    let project = |mode: &str| {
        let workspace = format!(r#""Workspace": {{ "$properties": {{ "SignalBehavior": "{mode}" }} }}"#);
        let tree = format!(r#"{{ "$className": "DataModel", {workspace} }}"#);
        Project::with_test(WHEN_HANDLERS_RUN)
            .file("default.project.json", format!(r#"{{ "name": "g", "tree": {tree} }}"#))
    };
    project("Default").test(&["-v"]).has("added changed caller");
    project("Deferred").test(&["-v"]).has("caller added changed");
    project("AncestryDeferred").test(&["-v"]).has("changed caller added");
    project("Deferred").settings("signal-behavior = 'immediate'").test(&["-v"]).has("added changed caller");
}

#[test]
fn plugin_members_are_an_ordinary_error_unless_security_is_raised() {
    let project = Project::with_test(
        "local module = Instance.new('ModuleScript') module.Source = 'return 7' assert(require(module) == 7)",
    );
    project.test(&[]).fails_with("cannot write 'Source' (lacking capability Plugin)");
    project.settings("security = 'plugin'").test(&[]).passes(1);
}

#[test]
fn a_plugin_can_record_changes_and_hear_render_steps() {
    let body = r#"
        local history = game:GetService("ChangeHistoryService")
        local id = history:TryBeginRecording("edit")
        assert(id and history:TryBeginRecording("second") == nil and history:IsRecordingInProgress(id))
        history:FinishRecording(id, Enum.FinishRecordingOperation.Commit)
        assert(not history:IsRecordingInProgress())
        assert(game:GetService("RunService").RenderStepped:Wait() > 0)"#;
    Project::with_test(body).settings("security = 'plugin'").test(&[]).passes(1);
}

#[test]
fn a_handler_that_keeps_firing_itself_is_stopped() {
    let body = "local event = Instance.new('BindableEvent') event.Event:Connect(function() event:Fire() end) \
                event:Fire() task.wait()";
    for mode in ["immediate", "deferred"] {
        Project::with_test(body).test(&["--signal-behavior", mode]).fails_with("Maximum event re-entrancy depth");
    }
    Project::with_test("local function again() task.defer(again) end again() task.wait()")
        .test(&[])
        .fails_with("Maximum re-entrancy depth (80)");
}

#[test]
fn every_enum_and_creatable_class_can_be_used() {
    let database = rbx_reflection_database::get_bundled();
    let is_creatable = |class: &&rbx_reflection::ClassDescriptor| {
        !class.tags.contains(&rbx_reflection::ClassTag::NotCreatable)
            && !class.tags.contains(&rbx_reflection::ClassTag::Service)
            && class.name != "Player"
    };
    let mut body = format!("assert(#Enum:GetEnums() == {})\n", database.enums.len());
    for class in database.classes.values().filter(is_creatable) {
        body += &format!("assert(Instance.new('{0}'):Clone().ClassName == '{0}')\n", class.name);
    }
    for found in database.enums.values() {
        body += &format!("assert(#Enum['{}']:GetEnumItems() == {})\n", found.name, found.items.len());
    }
    Project::with_test(&body).test(&[]).passes(1);
}

#[test]
fn a_plugin_changes_the_selection_and_breaks_only_the_joints_that_it_names() {
    let body = "local selection, changes, a, b = game:GetService('Selection'), 0, Instance.new('Part'), Instance.new('Part') \
        selection.SelectionChanged:Connect(function() changes += 1 end) \
        selection:Set({ a }) selection:Add({ a }) selection:Add({ b }) selection:Remove({ a }) \
        assert(changes == 3 and #selection:Get() == 1 and selection:Get()[1] == b) \
        local weld = Instance.new('Weld', a) weld.Part0, weld.Part1, a.Parent, b.Parent = a, b, workspace, workspace \
        workspace:BreakJoints({}) assert(weld.Parent == a) workspace:BreakJoints({ b }) assert(not weld.Parent)";
    Project::with_test(body).settings("security = 'plugin'").test(&[]).passes(1);
}

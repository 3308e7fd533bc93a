//! Scripts under actors.

use crate::support::{Project, Run};

const PROJECT: &str = r#"{ "name": "g", "tree": { "$className": "DataModel", "ServerScriptService": {
    "Counter": { "$path": "Counter.luau" },
    "A": { "$className": "Actor", "Worker": { "$path": "Worker.server.luau" } },
    "B": { "$className": "Actor", "Worker": { "$path": "Worker.server.luau" } }
} } }"#;

/// Boots two actors that each run `worker`, and then runs `test`.
fn run(worker: &str, test: &str) -> Run {
    let prelude = "local A = game.ServerScriptService.A require('@perilune').world.boot()";
    Project::with_test(&format!("{prelude}\n{test}\ntask.wait(1)"))
        .file("default.project.json", PROJECT)
        .file("Counter.luau", "_G.loads = (_G.loads or 0) + 1 return { count = 0 }")
        .file("Worker.server.luau", format!("local actor = script:GetActor()\n{worker}"))
        .test(&["-v"])
}

#[test]
fn each_actor_has_its_own_modules_and_globals() {
    let worker = "
        local counter = require(game.ServerScriptService.Counter)
        counter.count += 1
        actor:SetAttribute('Seen', `{counter.count} {_G.loads}`)";
    let test =
        "print(A:GetAttribute('Seen'), A.Parent.B:GetAttribute('Seen'), _G.loads, require(A.Parent.Counter).count)";
    run(worker, test).passes(1).has("1 1 1 1 nil 0");
}

#[test]
fn a_message_arrives_later_as_a_copy_and_a_shared_table_as_itself() {
    let worker = "
        actor:BindToMessageParallel('add', function(numbers, total)
            total.sum = numbers[1] + numbers[2]
            numbers[1] = 0
            task.synchronize()
            actor.Name = 'Done'
        end)";
    let test = "
        local numbers, total = { 1, 2 }, SharedTable.new()
        A:SendMessage('add', numbers, total)
        local early = total.sum
        task.wait()
        print(early, total.sum, numbers[1], A.Name, (pcall(A.SendMessage, A, 'add', print)))";
    run(worker, test).passes(1).has("nil 3 1 Done false");
}

#[test]
fn a_parallel_phase_refuses_what_is_not_thread_safe() {
    let worker = "
        local frame = Instance.new('Frame')
        actor:GetAttributeChangedSignal('Go'):ConnectParallel(function()
            print('safe', actor:FindFirstChild('Worker').Name)
            print(pcall(function() actor.Name = 'x' end))
            print(pcall(actor.Destroy, actor))
            print(pcall(function() return frame.AbsoluteSize end))
            print(pcall(Instance.new, 'Part'))
            print(pcall(require, actor.Parent.Counter))
            task.synchronize()
            task.desynchronize()
            task.spawn(function() print(pcall(actor.SetAttribute, actor, 'a', 1)) end)
        end)";
    run(worker, "A:SetAttribute('Go', true)")
        .passes(1)
        .has("safe Worker")
        .has("Name is not safe to write in parallel")
        .has("Destroy is not safe to call in parallel")
        .has("AbsoluteSize is not safe to read in parallel")
        .has("An Instance is not safe to create in parallel")
        .has("require is not safe to call in parallel")
        .has("SetAttribute is not safe to call in parallel");
}

#[test]
fn only_an_actors_scripts_may_go_parallel_or_bind() {
    for call in [
        "task.desynchronize()",
        "task.synchronize()",
        "A.Changed:ConnectParallel(print)",
        "A:BindToMessage('a', print)",
    ] {
        run("", call).fails_with("can only be called by a script that is under an Actor");
    }
}

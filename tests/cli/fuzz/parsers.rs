//! Damaged input to each parser and decoder that a script can call is read or refused, and never crashes the run.

use super::{Mutator, seeds, survives};
use crate::support::Project;

/// Runs `call` on many mutants of `valid`, as `text`. Some must be read, and some refused.
fn in_luau(valid: &str, call: &str) {
    for seed in seeds(1) {
        let mut mutator = Mutator::new(seed);
        let mutants: String = (0..1000).map(|_| format!("{:?},\n", mutator.text(valid))).collect();
        let body = format!(
            "local function read(text) return {call} end
            local outcomes = {{}}
            read({valid:?})
            for _, text in {{ {mutants} }} do outcomes[pcall(read, text)] = true end
            print(`read {{outcomes[true]}}, refused {{outcomes[false]}}`)"
        );
        survives(seed, Project::with_test(&body).test(&["-v"]), &[0, 4]).has("read true, refused true");
    }
}

#[test]
fn selectors() {
    let selector = r#"Folder > ModuleScript.tag#Name[Archivable = true][$a = "é b"]:not(Part, .x) >> :has(> [$n=15])"#;
    in_luau(selector, "game:QueryDescendants(text)");
}

#[test]
fn json() {
    let json = r#"{"a":[1,-2.5e3,null,true,"\ud83d\ude00\né"],"b":{"m":null,"t":"buffer","base64":"AAEC"}}"#;
    in_luau(json, "game.HttpService:JSONEncode(game.HttpService:JSONDecode(text))");
}

#[test]
fn dates() {
    in_luau("2020-01-02T10:30:45.123+01:00", "DateTime.fromIsoDate(text):ToIsoDate()");
    in_luau(
        "en-us|[at] dddd Do MMMM YYYY hh:mm:ss.SSS A LLLL lts",
        "DateTime.now():FormatUniversalTime(text:match('|(.*)'), text:match('(.*)|'))",
    );
    in_luau("!%Y-%m-%d %H:%M:%S %c %j %%", "os.date(text, 1e9)");
}

#[test]
fn data_formats() {
    let json = r#"{"a":[1,-2.5e3,null,true,"\ud83d\ude00é"],"b":{}}"#;
    in_luau(json, "require('@std/json').serialize(require('@std/json').deserialize(text))");
    let yaml = "a: &x [1, 0x1f, .inf, ~]\nb:\n  - *x\n  - { 1: !!str é, <<: { c: 'd' } }";
    let toml = "a = [1, 2.5e3, 1979-05-27T07:32:00Z]\n[b.'é']\nc = { d = true }\n[[e]]";
    for (format, valid) in [("json", json), ("yaml", yaml), ("toml", toml)] {
        let serde = "require('@lune/serde')";
        in_luau(valid, &format!("{serde}.encode('{format}', {serde}.decode('{format}', text))"));
    }
}

#[test]
fn date_formats_and_colours() {
    let date = "require('@lune/datetime')";
    let call = format!("{date}.now():formatUniversalTime(text:match('|(.*)'), text:match('(.*)|'))");
    in_luau("pt-BR|%Y-%m-%d %H:%M:%S%.3f %6f %q %A %:z %%", &call);
    in_luau("#12aBef", "Color3.fromHex(text)");
}

//! Holds the stand-in's traffic, both ways, to the OpenAPI file that `OPENAPI_FILE` names, if it names one.
//!
//! This is stricter than JSON Schema: a field that is not listed is wrong, as is a read-only one in a
//! request. A keyword that it does not know fails the test, so that nothing goes unchecked.

use std::sync::LazyLock;

use serde_json::{Value, json};

use super::schema::{Call, Operation};
use super::wire::{Reply, Request};

type Checked = Result<(), String>;

const KEYWORDS: [&str; 9] =
    ["type", "enum", "format", "properties", "items", "required", "nullable", "readOnly", "description"];

static NAMED: LazyLock<Option<Document>> = LazyLock::new(|| {
    let file = std::env::var_os("OPENAPI_FILE")?;
    Some(Document(serde_json::from_slice(&std::fs::read(file).unwrap()).unwrap()))
});

struct Document(Value);

pub fn check(ours: &Operation, request: &Request, reply: Option<&Reply>) -> Checked {
    let is_presigned = matches!(ours.call, Call::SendInput | Call::Download);
    NAMED.as_ref().filter(|_| !is_presigned).map_or(Ok(()), |document| document.check(ours, request, reply))
}

fn ensure(holds: bool, otherwise: impl FnOnce() -> String) -> Checked {
    if holds { Ok(()) } else { Err(otherwise()) }
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// The values of the `{names}` in a pattern, if the path fits it.
fn fit<'a>(pattern: &'a str, path: &'a str) -> Option<Vec<(&'a str, &'a str)>> {
    let pairs = pattern.split('/').zip(path.split('/'));
    let (named, fixed): (Vec<_>, Vec<_>) = pairs.partition(|(part, _)| part.starts_with('{'));
    let fits = pattern.split('/').count() == path.split('/').count() && fixed.iter().all(|(left, right)| left == right);
    fits.then(|| named.into_iter().map(|(name, value)| (name.trim_matches(['{', '}']), value)).collect())
}

impl Document {
    fn check(&self, ours: &Operation, request: &Request, reply: Option<&Reply>) -> Checked {
        let found =
            self.0["paths"].as_object().into_iter().flatten().find_map(|(pattern, methods)| {
                methods.get(request.method.to_lowercase()).zip(fit(pattern, &request.path))
            });
        // A file may cover only what a run of specs needs.
        let Some((operation, in_path)) = found else {
            return ensure(matches!(ours.call, Call::Universe | Call::Introspect), || {
                "the OpenAPI file has no such operation".into()
            });
        };
        let rate = operation["x-roblox-rate-limits"]["perApiKeyOwner"]["maxInPeriod"].as_u64();
        let is_as_strict = ours.call == Call::Universe || rate.is_none_or(|rate| rate == ours.per_minute as u64);
        ensure(is_as_strict, || format!("its rate limit is {rate:?}"))?;
        self.check_parameters(operation, &in_path, request)?;
        self.check_key(operation, request)?;
        if let Some(body) = operation.get("requestBody") {
            self.check_body(&body["content"], request.header("content-type"), &request.body, true)?;
        }
        let Some(reply) = reply.filter(|reply| reply.status == 200) else { return Ok(()) };
        let kind = reply.headers.iter().find(|(name, _)| *name == "content-type").map_or("", |(_, kind)| kind);
        let checked = self.check_body(&operation["responses"]["200"]["content"], kind, &reply.body, false);
        checked.map_err(|why| format!("in the reply, {why}"))
    }

    fn check_parameters(&self, operation: &Value, in_path: &[(&str, &str)], request: &Request) -> Checked {
        let listed = list(&operation["parameters"]);
        let in_query = request.query.iter().map(|(name, value)| ("query", &**name, &**value));
        let given = Vec::from_iter(in_path.iter().map(|&(name, value)| ("path", name, value)).chain(in_query));
        for &(place, name, text) in &given {
            let parameter = listed.iter().find(|it| it["in"] == place && it["name"] == name);
            let schema = &parameter.ok_or_else(|| format!("{name} is not a parameter"))?["schema"];
            let parsed = serde_json::from_str(text).ok().filter(|_| schema["type"] != "string");
            self.check_value(schema, &parsed.unwrap_or(json!(text)), name, true)?;
        }
        let is_given = |name: &str| given.iter().any(|it| it.1 == name) || !request.header(name).is_empty();
        let mut required = listed.iter().filter(|it| it["required"] == true).filter_map(|it| it["name"].as_str());
        required.try_for_each(|name| ensure(is_given(name), || format!("{name} is missing")))
    }

    fn check_key(&self, operation: &Value, request: &Request) -> Checked {
        let ways = list(&operation["security"]).iter().filter_map(Value::as_object).flat_map(|way| way.keys());
        let mut schemes = ways.map(|name| &self.0["components"]["securitySchemes"][name]);
        let is_sent = |it: &Value| it["in"] == "header" && !request.header(it["name"].as_str().unwrap()).is_empty();
        ensure(schemes.any(is_sent), || "it has no key".into())
    }

    fn check_body(&self, content: &Value, kind: &str, body: &[u8], is_request: bool) -> Checked {
        let schema = &content.get(kind).ok_or_else(|| format!("the content type cannot be {kind:?}"))?["schema"];
        let value = match kind {
            "application/json" => serde_json::from_slice(body).map_err(|error| error.to_string())?,
            _ => json!(String::from_utf8_lossy(body)),
        };
        self.check_value(schema, &value, "the body", is_request)
    }

    fn check_value(&self, schema: &Value, value: &Value, name: &str, is_request: bool) -> Checked {
        if let Some(target) = schema["$ref"].as_str() {
            return self.check_value(self.0.pointer(&target[1..]).unwrap(), value, name, is_request);
        }
        let is_known = |word: &str| KEYWORDS.contains(&word) || word == "example" || word.starts_with("x-");
        let mut words = schema.as_object().into_iter().flat_map(|schema| schema.keys());
        words.try_for_each(|word| ensure(is_known(word), || format!("`{word}` cannot be checked")))?;
        let text = value.as_str().unwrap_or_default();
        let has_type = match (schema["type"].as_str(), schema["format"].as_str()) {
            _ if value.is_null() && schema["nullable"] == true => return Ok(()),
            (None, None) => return Ok(()),
            (Some("object"), None) => value.is_object(),
            (Some("array"), None) => value.is_array(),
            (Some("boolean"), None) => value.is_boolean(),
            (Some("integer"), Some("int32")) => value.as_i64().is_some_and(|it| i32::try_from(it).is_ok()),
            (Some("integer"), None | Some("int64")) => value.is_i64(),
            (Some("string"), None | Some("enum")) => value.is_string(),
            (Some("string"), Some("date-time")) => chrono::DateTime::parse_from_rfc3339(text).is_ok(),
            (Some("string"), Some("duration")) => text.strip_suffix('s').is_some_and(|it| it.parse::<f64>().is_ok()),
            other => return Err(format!("{other:?} cannot be checked")),
        };
        let is_listed = schema.get("enum").is_none_or(|allowed| list(allowed).contains(value));
        ensure(has_type && is_listed, || format!("{name} cannot be {value}"))?;
        ensure(!is_request || schema["readOnly"] != true, || format!("{name} is read-only"))?;
        list(value).iter().try_for_each(|item| self.check_value(&schema["items"], item, name, is_request))?;
        for (field, inner) in value.as_object().into_iter().flatten() {
            let listed = schema["properties"].get(field).ok_or_else(|| format!("{name} has no field {field}"))?;
            self.check_value(listed, inner, field, is_request)?;
        }
        let other_way = if is_request { "readOnly" } else { "writeOnly" };
        let required = list(&schema["required"]).iter().filter_map(Value::as_str);
        let mut required = required.filter(|field| schema["properties"][field][other_way] != true);
        required.try_for_each(|field| ensure(value.get(field).is_some(), || format!("{field} is missing")))?;
        let patterns = list(&schema["x-aep-resource"]["patterns"]);
        let fits = |path| patterns.iter().filter_map(Value::as_str).any(|pattern| fit(pattern, path).is_some());
        ensure(patterns.is_empty() || value["path"].as_str().is_none_or(fits), || format!("{name} has a wrong path"))
    }
}

#[test]
fn each_kind_of_mistake_is_found() {
    let thing = json!({ "type": "object", "properties": {
        "size": { "type": "integer" }, "state": { "type": "string", "enum": ["NEW"], "readOnly": true },
        "name": { "type": "string", "maxLength": 3 },
    } });
    let content = json!({ "application/json": { "schema": { "$ref": "#/components/schemas/Thing" } } });
    let document = Document(json!({
        "paths": { "/things/{id}": { "post": {
            "parameters": [{ "name": "id", "in": "path", "schema": { "type": "integer" } }],
            "security": [{ "key": [] }], "requestBody": { "content": content }, "responses": { "200": { "content": content } },
        } } },
        "components": { "schemas": { "Thing": thing }, "securitySchemes": { "key": { "in": "header", "name": "key" } } },
    }));
    let check = |change: fn(&mut Request), state: &str| {
        let headers = [("key", "k"), ("content-type", "application/json")].map(|(name, it)| (name.into(), it.into()));
        let (method, path, body) = ("POST".into(), "/things/1".into(), r#"{"size":1}"#.into());
        let mut request = Request { method, path, query: [].into(), headers: headers.into(), body };
        change(&mut request);
        let reply = Reply::json(&json!({ "state": state }));
        document.check(&super::schema::OPERATIONS[1], &request, Some(&reply)).err().unwrap_or_default()
    };
    assert_eq!(check(|_| {}, "NEW"), "");
    assert_eq!(check(|_| {}, "OLD"), "in the reply, state cannot be \"OLD\"");
    let mistakes: [(fn(&mut Request), _); 9] = [
        (|it| it.method = "PUT".into(), "the OpenAPI file has no such operation"),
        (|it| it.path += "x", "id cannot be \"1x\""),
        (|it| it.query = [("view".into(), "FULL".into())].into(), "view is not a parameter"),
        (|it| _ = it.headers.remove("key"), "it has no key"),
        (|it| _ = it.headers.remove("content-type"), "the content type cannot be \"\""),
        (|it| it.body = r#"{"size":1.5}"#.into(), "size cannot be 1.5"),
        (|it| it.body = r#"{"bytes":1}"#.into(), "the body has no field bytes"),
        (|it| it.body = r#"{"state":"NEW"}"#.into(), "state is read-only"),
        (|it| it.body = r#"{"name":"a"}"#.into(), "`maxLength` cannot be checked"),
    ];
    mistakes.into_iter().for_each(|(change, why)| assert_eq!(check(change, "NEW"), why));
}

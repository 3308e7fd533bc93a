//! Every property that a script can read gives a value of its type, or sets the mark.

use rbx_reflection::{ClassTag, DataType, Scriptability};
use rbx_types::VariantType;

use crate::support::Project;

const CHECK: &str = r#"
    local function check(class, name, expected)
        return function()
            local isRead, value = pcall(function() return Instance.new(class)[name] end)
            if isRead then
                local found = if typeof(value) == "EnumItem" then tostring(value.EnumType) else typeof(value)
                assert(table.find(string.split(expected, "|"), found), `{expected} expected, got {found}`)
            else
                -- A gap's mark outranks this failure.
                assert(string.find(value, "lacking capability"), value)
            end
        end
    end
"#;

fn luau_type(declared: &DataType) -> String {
    match (declared, declared.ty()) {
        (DataType::Enum(name), _) => name,
        (_, VariantType::Bool) => "boolean",
        (_, VariantType::Float32 | VariantType::Float64 | VariantType::Int32 | VariantType::Int64) => "number",
        (_, VariantType::String | VariantType::BinaryString | VariantType::ContentId) => "string",
        (_, VariantType::Ref) => "Instance|nil",
        (_, VariantType::OptionalCFrame) => "CFrame|nil",
        (_, VariantType::PhysicalProperties) => "PhysicalProperties|nil",
        (_, other) => return format!("{other:?}"),
    }
    .to_owned()
}

#[test]
fn every_readable_property_of_every_creatable_class_gives_its_type_or_the_mark() {
    let (database, mut project, mut count) = (rbx_reflection_database::get_bundled(), Project::game(), 0);
    for class in database.classes.values() {
        if class.tags.contains(&ClassTag::NotCreatable) || class.tags.contains(&ClassTag::Service) {
            continue;
        }
        let mut spec = format!("{CHECK} return {{\n");
        for property in database.superclasses_iter(class).flat_map(|owner| owner.properties.values()) {
            if matches!(property.scriptability, Scriptability::Read | Scriptability::ReadWrite) {
                let (name, expected) = (property.name, luau_type(&property.data_type));
                spec += &format!("['{name}'] = check('{}', '{name}', '{expected}'),\n", class.name);
                count += 1;
            }
        }
        project = project.file(format!("src/{}.spec.luau", class.name), spec + "}");
    }
    assert!(count > 5000, "only {count} properties were found");
    project.test(&[]).exits(4).has(" passed, 0 failed, ");
}

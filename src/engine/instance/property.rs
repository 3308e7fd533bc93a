//! Reading and writing properties, with Roblox's conversions and change signals.

use crate::engine::reflection::{Access, Api, Enum, EnumItem, Property, Type};
use crate::engine::replication;
use crate::engine::services::check_tweened;
use crate::engine::signal::Topic;
use crate::engine::tree::Instance;
use crate::engine::value::{FromValue, Text, Value};
use crate::engine::world::Scope;
use crate::vm::{Error, Kind, Lua, Result, fail};

const MAX_NAME_LENGTH: usize = 100;

pub fn bind(api: &mut Api) {
    api.class("Object")
        .getter("ClassName", &[], |scope, this| Ok(scope.class_of(this).name))
        .events(&["Changed"])
        .method("IsA", |scope, this| scope.ret(scope.class_of(this).is_a(scope.arg::<&[u8]>(2)?)))
        .method("GetPropertyChangedSignal", |scope, this| {
            scope.ret(scope.signal(this, Topic::Property(named_by_arg(scope, this)?.name)))
        });
    api.class("Instance")
        .getter("Name", &[], |scope, this| Ok(scope.tree().node(this).name().clone()))
        .setter("Name", |scope, this, name| {
            // One that a script made is no user.
            if scope.class_of(this).name == "Player" && scope.server().link_to(this).is_some() {
                return fail("Unable to assign property Name. A player's name is its user's");
            }
            let name = name.get::<Text>().unwrap_or_default();
            scope.rename(this, if name.len() > MAX_NAME_LENGTH { name[..MAX_NAME_LENGTH].into() } else { name });
            Ok(())
        })
        .stored("Archivable", true)
        .stored("Sandboxed", false)
        .setter(
            "Sandboxed",
            |scope, _, value| if value == false.into() { Ok(()) } else { Err(scope.gap("Instance.Sandboxed")) },
        )
        .method("IsPropertyModified", |scope, this| {
            let property = named_by_arg(scope, this)?;
            scope.ret(scope.read_property(this, property)? != default_of(scope, this, property)?)
        })
        .method("ResetPropertyToDefault", |scope, this| {
            let property = named_by_arg(scope, this)?;
            check_writable(scope, property)?;
            scope.write_property(this, property, default_of(scope, this, property)?)?;
            scope.ret(())
        });
}

fn named_by_arg(scope: &Scope, this: Instance) -> Result<&'static Property> {
    let name: String = scope.arg(2)?;
    match scope.class_of(this).property(&name) {
        Some(property) if property.read != Access::Nobody => {
            scope.check_access(property.read, "read", &name).map(|()| property)
        }
        Some(_) => fail(format!("{name} is not a scriptable property.")),
        None => fail(format!("{name} is not a valid property name.")),
    }
}

/// What a new instance of the same class has, which also covers properties that are worked out.
fn default_of(scope: &Scope, this: Instance, property: &'static Property) -> Result<Value> {
    scope.read_property(scope.create(scope.class_of(this)), property)
}

fn check_writable(scope: &Scope, property: &Property) -> Result<()> {
    if property.write == Access::Nobody {
        return fail(format!("Unable to assign property {}. Property is read only", property.name));
    }
    scope.check_access(property.write, "write", property.name)
}

/// A script's assignment of the value in a slot.
pub fn assign(scope: &Scope, instance: Instance, property: &'static Property, index: i32) -> Result<()> {
    check_writable(scope, property)?;
    scope.write_property(instance, property, scope.convert(property, index)?)
}

/// An item of an enum, given as itself, by name or by value.
pub fn enum_item(lua: &Lua, index: i32, of: Enum) -> Option<EnumItem> {
    match lua.kind(index) {
        Kind::String => of.item_named(&lua.read::<Text>(index)?),
        Kind::Number => of.item_with_value(u32::try_from(lua.read::<i64>(index)?).ok()?),
        _ => lua.read::<EnumItem>(index).filter(|item| item.owner == of),
    }
}

impl Scope<'_> {
    /// The value in a slot, as the property would hold it.
    pub(in crate::engine) fn convert(&self, property: &Property, index: i32) -> Result<Value> {
        let (number, is_nil) = (|| self.read::<f64>(index), || self.kind(index) == Kind::Nil);
        let data = |name: &str| {
            self.read(index).filter(|value| matches!(value, Value::Data(data) if data.type_name() == name))
        };
        let value = match &property.declared {
            Type::Bool => self.read::<bool>(index).or_else(|| is_nil().then_some(false)).map(Value::Bool),
            Type::Float32 => number().map(|number| (number as f32).into()),
            Type::Float64 => number().map(Value::Number),
            Type::Int32 => number().map(|number| f64::from(number as i32).into()),
            Type::Int64 => number().map(|number| (number.round() as i64 as f64).into()),
            Type::String => self.read(index).map(Value::Text),
            Type::Vector3 => self.read(index).map(Value::Vector3),
            Type::Enum(of) => enum_item(self, index, *of).map(Value::EnumItem),
            Type::Reference(_) | Type::OptionalData(_) if is_nil() => Some(Value::Nil),
            Type::Reference(class) => {
                let target = self.read(index).map(|target| self.present(target)).transpose()?;
                target.filter(|&target| self.class_of(target).is_a(class)).map(Value::Instance)
            }
            Type::Data(name) => data(name),
            Type::OptionalData(name) => data(name),
        };
        value.ok_or_else(|| self.wrong_type(property, index))
    }

    #[cold]
    fn wrong_type(&self, property: &Property, index: i32) -> Error {
        let found =
            self.read(index).map_or_else(|| self.type_name(index), |target| self.class_of(target).name.to_owned());
        Error::Message(match &property.declared {
            Type::Enum(of) if matches!(&*found, "string" | "number" | "EnumItem") => {
                format!("Invalid value {} for enum {}", self.describe(index), of.name())
            }
            Type::Reference("Object") => {
                format!("Unable to assign property {}. Instance expected, got {found}", property.name)
            }
            declared => {
                format!("Unable to assign property {}. {} expected, got {found}", property.name, declared.name())
            }
        })
    }

    #[inline]
    pub(in crate::engine) fn read_property(&self, instance: Instance, property: &'static Property) -> Result<Value> {
        if let Some(get) = property.binding.and_then(|binding| binding.get.as_ref()) {
            return get(self, instance);
        }
        let stored = if property.is_stored { self.tree().stored(instance, property) } else { None };
        stored.ok_or_else(|| self.gap(self.member_name(instance, property.name)))
    }

    /// Reads a value that a script will get to see, which the property's guard may refuse.
    #[inline]
    pub(in crate::engine) fn read_guarded(&self, instance: Instance, property: &'static Property) -> Result<Value> {
        property.binding.and_then(|binding| binding.guard).map_or(Ok(()), |guard| guard(self, instance))?;
        let value = self.read_property(instance, property)?;
        check_tweened(self, instance, property.name, &value).map(|()| value)
    }

    /// Sets a property to a value of its type, whoever may normally do so.
    #[inline]
    pub(in crate::engine) fn write_property(
        &self,
        instance: Instance,
        property: &'static Property,
        value: Value,
    ) -> Result<()> {
        match property.binding.and_then(|binding| binding.set.as_ref()) {
            Some(set) => set(self, instance, value),
            None if property.is_stored => self.store_property(instance, property, value),
            None => Err(self.gap(self.member_name(instance, property.name))),
        }
    }

    /// Every change of a stored property passes through here, and so replicates and fires its signals.
    pub(in crate::engine) fn store_property(
        &self,
        instance: Instance,
        property: &'static Property,
        value: Value,
    ) -> Result<()> {
        let (before_change, after_change) =
            property.binding.map_or((None, None), |it| (it.before_change, it.after_change));
        let is_watched = self.is_watched(instance);
        if !is_watched && !self.is_networked() && after_change.is_none() {
            self.tree_mut().node_mut(instance).set(property, value);
            return Ok(());
        }
        let old = self.tree().stored(instance, property);
        if old.as_ref() == Some(&value) {
            // A reference that read as nil may still lead to something that has yet to arrive.
            if value == Value::Nil {
                self.tree_mut().node_mut(instance).set(property, value);
            }
            return Ok(());
        }
        before_change.map_or(Ok(()), |hook| hook(self, instance))?;
        let dependents = if is_watched { &*property.dependents } else { &[] };
        let read = |name: &&'static str| self.read_named(instance, name).ok();
        let before: Vec<_> = dependents.iter().map(read).collect();
        replication::property_changed(self, instance, property, &value, false);
        self.tree_mut().node_mut(instance).set(property, value);
        let changed: Vec<_> = dependents.iter().zip(before).filter(|(name, before)| read(name) != *before).collect();
        after_change.map_or(Ok(()), |hook| hook(self, instance, &old.unwrap_or_default()))?;
        if property.read != Access::Nobody {
            self.announce_change(instance, property.name);
        }
        changed.into_iter().for_each(|(name, _)| self.announce_change(instance, name));
        Ok(())
    }

    pub(in crate::engine) fn announce_change(&self, instance: Instance, name: &'static str) {
        if !self.is_watched(instance) {
            return;
        }
        // A value object's `Changed` tells of its value alone, and passes it.
        if !self.class_of(instance).is_a("ValueBase") {
            self.fire_event(instance, "Changed", &[name.into()]);
        } else if let ("Value", Ok(value)) = (name, self.read_named(instance, name)) {
            self.fire_event(instance, "Changed", &[value.into()]);
        }
        self.fire(instance, &Topic::Property(name), &[]);
    }

    #[inline(always)]
    fn property_named(&self, instance: Instance, name: &str) -> Result<&'static Property> {
        self.class_of(instance).property(name).ok_or_else(|| self.not_a_member(instance, name.as_bytes()))
    }

    pub(in crate::engine) fn read_named(&self, instance: Instance, name: &str) -> Result<Value> {
        self.read_property(instance, self.property_named(instance, name)?)
    }

    pub(in crate::engine) fn write_named(&self, instance: Instance, name: &str, value: impl Into<Value>) -> Result<()> {
        self.write_property(instance, self.property_named(instance, name)?, value.into())
    }

    /// A property whose type the simulator's own code knows.
    pub(in crate::engine) fn get<T: FromValue>(&self, instance: Instance, name: &str) -> Result<T> {
        self.read_named(instance, name)?.get().ok_or_else(|| self.gap(self.member_name(instance, name)))
    }

    /// Stores a property as physics would: no setter runs, and no signal fires.
    pub(in crate::engine) fn store_quietly(&self, instance: Instance, name: &str, value: Value) {
        if let Some(property) = self.class_of(instance).property(name) {
            if self.is_networked() && self.tree().stored(instance, property).as_ref() != Some(&value) {
                replication::property_changed(self, instance, property, &value, true);
            }
            self.tree_mut().node_mut(instance).set(property, value);
        }
    }

    /// Stores a property and fires its signals, without its setter. A setter ends with this.
    #[inline(always)]
    pub(in crate::engine) fn store_named(&self, instance: Instance, name: &str, value: impl Into<Value>) -> Result<()> {
        self.store_property(instance, self.property_named(instance, name)?, value.into())
    }
}

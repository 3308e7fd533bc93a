//! `RaycastParams`, `OverlapParams` and `CatalogSearchParams`: bags of settings that scripts fill in.

use std::fmt;

use super::InstanceList;
use super::enums::item_arg;
use super::members::{Datatype, Functions, fields, push_if_some};
use crate::engine::dom::reflection::EnumItem;
use crate::engine::dom::tree::Instance;
use crate::engine::dom::value::{Text, Value};
use crate::vm::{Kind, Lua, Result, Ret, UserData};

/// The parameters of a raycast if `IS_RAY`, and otherwise of an overlap query.
#[derive(Clone, PartialEq)]
pub struct QueryParams<const IS_RAY: bool> {
    pub filter: InstanceList,
    pub filter_type: EnumItem,
    pub exclude: Option<InstanceList>,
    pub include: Option<InstanceList>,
    pub collision_group: Text,
    pub respects_can_collide: bool,
    pub is_brute_force: bool,
    pub ignores_water: bool,
    pub max_parts: i32,
    pub tolerance: f32,
}

pub type RaycastParams = QueryParams<true>;
pub type OverlapParams = QueryParams<false>;

impl<const IS_RAY: bool> Default for QueryParams<IS_RAY> {
    fn default() -> Self {
        Self {
            filter: InstanceList::default(),
            filter_type: EnumItem::of("RaycastFilterType", "Exclude"),
            exclude: None,
            include: None,
            collision_group: "Default".into(),
            respects_can_collide: false,
            is_brute_force: false,
            ignores_water: false,
            max_parts: 0,
            tolerance: 0.0,
        }
    }
}

/// The instances in an array, which may have holes.
fn instances(lua: &Lua, index: i32) -> Result<Vec<Instance>> {
    lua.expect(index, Kind::Table)?;
    let mut found = Vec::new();
    lua.for_each(index, |_, item| {
        found.push(lua.read(item).ok_or_else(|| lua.bad_argument(index, "array of Instances"))?);
        Ok(())
    })?;
    Ok(found)
}

fn optional_instances(lua: &Lua, index: i32) -> Result<Option<InstanceList>> {
    (lua.kind(index) != Kind::Nil).then(|| instances(lua, index).map(InstanceList::from_iter)).transpose()
}

impl<const IS_RAY: bool> Datatype for QueryParams<IS_RAY>
where
    Self: UserData,
{
    const CONSTRUCTORS: Functions = &[("new", |lua| lua.ret(Self::default()))];

    const METHODS: Functions = &[("AddToFilter", |lua| {
        let this: Self = lua.arg(1)?;
        let added = lua.read(2).map_or_else(|| instances(lua, 2), |instance| Ok(vec![instance]))?;
        // Dropping the userdata's share of the list first lets the list grow without being copied.
        lua.replace_userdata(1, Self::default());
        lua.replace_userdata(1, Self { filter: this.filter.with(added), ..this });
        lua.ret(())
    })];

    fn push_field(&self, lua: &Lua, key: &[u8]) -> Result<bool> {
        fields!(lua, (key, IS_RAY), {
            (b"FilterDescendantsInstances", _) => &self.filter,
            (b"FilterType", _) => self.filter_type,
            (b"ExcludeInstances", _) => self.exclude.as_ref(),
            (b"IncludeInstances", _) => self.include.as_ref(),
            (b"CollisionGroup", _) => self.collision_group.clone(),
            (b"RespectCanCollide", _) => self.respects_can_collide,
            (b"BruteForceAllSlow", _) => self.is_brute_force,
            (b"IgnoreWater", true) => self.ignores_water,
            (b"MaxParts", false) => self.max_parts,
            (b"Tolerance", false) => self.tolerance,
        })
    }

    fn set_field(&mut self, lua: &Lua, key: &[u8]) -> Result<bool> {
        match key {
            b"FilterDescendantsInstances" => self.filter = InstanceList::from_iter(instances(lua, 3)?),
            b"FilterType" => self.filter_type = super::enum_arg(lua, 3, "RaycastFilterType")?,
            b"ExcludeInstances" => self.exclude = optional_instances(lua, 3)?,
            b"IncludeInstances" => self.include = optional_instances(lua, 3)?,
            b"CollisionGroup" => self.collision_group = lua.arg(3)?,
            b"RespectCanCollide" => self.respects_can_collide = lua.arg(3)?,
            b"BruteForceAllSlow" => self.is_brute_force = lua.arg(3)?,
            b"IgnoreWater" if IS_RAY => self.ignores_water = lua.arg(3)?,
            b"MaxParts" if !IS_RAY => self.max_parts = lua.arg(3)?,
            b"Tolerance" if !IS_RAY => self.tolerance = lua.arg::<f32>(3)?.clamp(0.0, 0.05),
            _ => return Ok(false),
        }
        Ok(true)
    }
}

impl<const IS_RAY: bool> fmt::Display for QueryParams<IS_RAY>
where
    Self: UserData,
{
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(Self::NAME)
    }
}

#[derive(Clone, PartialEq)]
pub struct CatalogSearchParams {
    /// The other fields, by name. Each can only be set to a value of the type that it starts with.
    scalars: Vec<(&'static str, Value)>,
    bundle_types: Vec<EnumItem>,
    asset_types: Vec<EnumItem>,
}

fn new_catalog_search(lua: &Lua) -> Result<Ret> {
    let item = |owner, name| EnumItem::of(owner, name).into();
    let scalars = vec![
        ("SearchKeyword", "".into()),
        ("MinPrice", 0.0.into()),
        ("MaxPrice", f64::from(i32::MAX).into()),
        ("SortType", item("CatalogSortType", "Relevance")),
        ("SortAggregation", item("CatalogSortAggregation", "AllTime")),
        ("CategoryFilter", item("CatalogCategoryFilter", "None")),
        ("SalesTypeFilter", item("SalesTypeFilter", "All")),
        ("IncludeOffSale", false.into()),
        ("CreatorName", "".into()),
        ("CreatorType", item("CreatorTypeFilter", "All")),
        ("CreatorId", 0.0.into()),
        ("Limit", 30.0.into()),
    ];
    lua.ret(CatalogSearchParams { scalars, bundle_types: Vec::new(), asset_types: Vec::new() })
}

impl Datatype for CatalogSearchParams {
    const CONSTRUCTORS: Functions = &[("new", new_catalog_search)];

    fn push_field(&self, lua: &Lua, key: &[u8]) -> Result<bool> {
        match key {
            b"BundleTypes" => lua.push(self.bundle_types.clone()),
            b"AssetTypes" => lua.push(self.asset_types.clone()),
            _ => {
                let found = self.scalars.iter().find(|(name, _)| name.as_bytes() == key);
                return Ok(push_if_some(lua, found.map(|(_, value)| value)));
            }
        }
        lua.freeze(lua.top());
        Ok(true)
    }

    fn set_field(&mut self, lua: &Lua, key: &[u8]) -> Result<bool> {
        let items = |owner: &str| {
            let items = lua.items::<EnumItem>(3).filter(|items| items.iter().all(|item| item.owner.name() == owner));
            items.ok_or_else(|| lua.bad_argument(3, &format!("array of Enum.{owner}")))
        };
        match (key, self.scalars.iter_mut().find(|(name, _)| name.as_bytes() == key)) {
            (b"BundleTypes", _) => self.bundle_types = items("BundleType")?,
            (b"AssetTypes", _) => self.asset_types = items("AvatarAssetType")?,
            (_, Some((_, Value::EnumItem(item)))) => *item = item_arg(lua, 3, item.owner.name())?,
            (_, Some((_, Value::Number(number)))) => *number = lua.arg::<f64>(3)?.trunc(),
            (_, Some((_, Value::Bool(flag)))) => *flag = lua.arg(3)?,
            (_, Some((_, Value::Text(text)))) => *text = lua.arg(3)?,
            _ => return Ok(false),
        }
        Ok(true)
    }
}

impl fmt::Display for CatalogSearchParams {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(Self::NAME)
    }
}

//! Which meshes are refinement levels of which.

use super::item::{Item, Role};
use super::iteration::Iteration;

/// One refinement level of a mesh or of its component.
#[derive(Clone, Copy, Debug)]
pub struct Level<'a> {
    /// 0 is the coarsest.
    pub number: u32,
    /// The mesh or component on that level. It has data where its dataset is written.
    pub item: &'a Item,
}

impl Item {
    /// If it is a mesh whose name ends in a level, the name before that and the level. WarpX
    /// writes `E_lvl1`, HiPACE++ `Ez_lev1` and CarpetX `hydrobase_rho_patch00_lev01`.
    pub fn level(&self) -> Option<(&str, u32)> {
        let (base, ending) = self.name().rsplit_once('_').filter(|_| self.role == Role::Mesh)?;
        let digits = ending.strip_prefix("lvl").or_else(|| ending.strip_prefix("lev"))?;
        Some((base, digits.parse().ok()?))
    }
}

impl Iteration {
    /// All levels of a mesh or component, from the coarsest on; none if it has only one.
    pub fn levels(&self, item: &Item) -> Vec<Level<'_>> {
        fn split(mesh: &Item) -> (&str, u32) {
            mesh.level().unwrap_or((mesh.name(), 0))
        }
        let Some(own) = self.ancestry(item).find(|above| above.role == Role::Mesh) else {
            return Vec::new();
        };
        let (base, component) = (split(own).0, item.path.get(own.path.len() + 1..));
        let level = |mesh| {
            let item = component.map_or(Some(mesh), |path| self.member(mesh, path))?;
            Some(Level { number: split(mesh).1, item })
        };
        let alike = self.with_role(Role::Mesh).filter(|mesh| split(mesh).0 == base);
        let mut levels: Vec<_> = alike.filter_map(level).collect();
        levels.sort_by_key(|level| level.number);
        levels.dedup_by_key(|level| level.number);
        if levels.len() < 2 { Vec::new() } else { levels }
    }
}

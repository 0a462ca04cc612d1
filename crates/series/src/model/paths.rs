//! Where a file's root attributes say that iterations, meshes and particles are.

use store::{Attributes, Kind, Node};

/// The names in a path; `.`, `./` and `/` have none.
pub(super) fn names(path: &str) -> impl Iterator<Item = &str> + Clone {
    path.split('/').filter(|name| !name.is_empty() && *name != ".")
}

/// Whether these root attributes are those of an openPMD series.
pub(crate) fn is_openpmd(root: &Attributes) -> bool {
    root.get("openPMD").is_some() || root.get("basePath").is_some()
}

/// The paths of meshes and of particles inside an iteration.
pub(super) fn records(root: &Attributes) -> [&str; 2] {
    [root.text("meshesPath").unwrap_or("meshes"), root.text("particlesPath").unwrap_or("particles")]
}

/// How many levels below an iteration the groups of meshes and of particles lie.
pub(super) fn outline_depth(root: &Attributes) -> usize {
    records(root).map(|path| names(path).count()).into_iter().max().unwrap_or(0)
}

/// `basePath`, taken apart.
pub(super) struct Base<'a> {
    /// The groups down to the one that holds the iterations, or down to the only iteration.
    pub(super) parents: Vec<&'a str>,
    /// What stands before and after `%T` in an iteration's name.
    pub(super) affixes: Option<(&'a str, &'a str)>,
    /// The groups from there on down.
    pub(super) below: Vec<&'a str>,
}

impl<'a> Base<'a> {
    pub(super) fn new(root: &'a Attributes) -> Self {
        let mut names = names(root.text("basePath").unwrap_or("/data/%T/")).peekable();
        let parents = std::iter::from_fn(|| names.next_if(|name| !name.contains("%T"))).collect();
        Self {
            parents,
            affixes: names.next().and_then(|name| name.split_once("%T")),
            below: names.collect(),
        }
    }

    /// The number in the name of an iteration's group.
    pub(super) fn number(&self, name: &str) -> Option<u64> {
        number(name, self.affixes?)
    }
}

/// The number between a prefix and a suffix.
pub(super) fn number(name: &str, (prefix, suffix): (&str, &str)) -> Option<u64> {
    let digits = name.strip_prefix(prefix)?.strip_suffix(suffix)?;
    digits.bytes().all(|byte| byte.is_ascii_digit()).then(|| digits.parse().ok())?
}

/// Takes the group at `path` out of the tree; for an empty path, all of its members.
pub(super) fn detach(node: &mut Node, path: &str) -> Option<Node> {
    let Kind::Group(members) = &mut node.kind else {
        return None;
    };
    let mut names = names(path);
    let Some(name) = names.next() else {
        return (!members.is_empty()).then(|| Node {
            name: node.name.clone(),
            attributes: node.attributes.clone(),
            kind: Kind::Group(std::mem::take(members)),
        });
    };
    let at = members.iter().position(|member| member.name == name)?;
    match names.collect::<Vec<_>>().join("/").as_str() {
        "" => (!matches!(members[at].kind, Kind::Array(_))).then(|| members.remove(at)),
        below => detach(&mut members[at], below),
    }
}

//! What the words after the series choose in an iteration: components, or else expressions.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use series::{Error, Item, Iteration, Patterns, Place, Result, Role, Scope};

/// What one line is about.
pub enum Subject<'a> {
    /// A numeric component.
    Component(&'a Item),
    /// The path of a component x or y that a thetaMode mesh gains at an angle, and that mesh's r.
    Cartesian(String, &'a Item),
    Expression(&'a str),
}

impl Subject<'_> {
    pub fn name(&self) -> &str {
        match self {
            Self::Component(item) => &item.path,
            Self::Cartesian(path, _) => path,
            Self::Expression(text) => text,
        }
    }
}

/// The words, and what has become of each over all iterations.
pub struct Words(Vec<Word>);

struct Word {
    typed: String,
    pattern: Patterns,
    /// Whether it was an expression in some iteration, and why it was none in another.
    bound: AtomicBool,
    refusal: OnceLock<Error>,
}

impl Words {
    pub fn new(typed: Vec<String>) -> Self {
        let word = |typed: String| Word {
            pattern: Patterns::new([typed.clone()]),
            typed,
            bound: AtomicBool::new(false),
            refusal: OnceLock::new(),
        };
        Self(typed.into_iter().map(word).collect())
    }

    /// The items that the words name as patterns, and all that there is to measure.
    pub fn choose<'a>(
        &'a self,
        iteration: &'a Iteration,
        place: &Place,
    ) -> (Vec<&'a Item>, Vec<Subject<'a>>) {
        let meshes = iteration.with_role(Role::Mesh).filter(|_| place.theta.is_some());
        let paths = |mesh| {
            series::cartesian_paths(iteration, mesh).into_iter().map(move |path| (mesh, path))
        };
        let mut cartesian: Vec<_> =
            meshes.flat_map(paths).map(|(mesh, path)| (mesh, path, false)).collect();
        let (mut chosen, mut expressions) =
            (vec![self.0.is_empty(); iteration.items.len()], Vec::new());
        for word in &self.0 {
            let items = word.pattern.choose(iteration);
            let mut matched = !items.is_empty();
            items.into_iter().for_each(|item| chosen[item.id] = true);
            for (.., named) in cartesian.iter_mut().filter(|(_, path, _)| word.pattern.fits(path)) {
                (*named, matched) = (true, true);
            }
            if !matched && word.binds(iteration, place) {
                expressions.push(Subject::Expression(&word.typed));
            }
        }
        let items: Vec<_> = iteration.items.iter().filter(|item| chosen[item.id]).collect();
        let mut subjects = Vec::new();
        for item in &iteration.items {
            if chosen[item.id] && item.component.as_ref().is_some_and(|own| own.dtype.is_numeric())
            {
                subjects.push(Subject::Component(item));
            }
            // They come between t and z.
            for (mesh, path, named) in cartesian.iter().filter(|_| item.name() == "t") {
                let wanted = item.parent == Some(mesh.id) && (*named || chosen[mesh.id]);
                let radial = iteration.member(mesh, "r").filter(|_| wanted);
                subjects.extend(radial.map(|radial| Subject::Cartesian(path.clone(), radial)));
            }
        }
        subjects.extend(expressions);
        (items, subjects)
    }

    /// Fails if a word has meant nothing in any iteration.
    pub fn require_matched(&self) -> Result<()> {
        for word in self.0.iter().filter(|word| !word.bound.load(Relaxed)) {
            let refusal = word.refusal.get().filter(|_| word.is_formula());
            word.pattern
                .require_matched()
                .map_err(|no_match| refusal.cloned().unwrap_or(no_match))?;
        }
        Ok(())
    }
}

impl Word {
    fn binds(&self, iteration: &Iteration, place: &Place) -> bool {
        // Outside of all iterations, a series has only what no openPMD reader looks at.
        if iteration.number.is_none() && iteration.items.len() < 2 {
            return false;
        }
        match Scope::new(iteration).at(place).bind(&self.typed) {
            Ok(_) => self.bound.store(true, Relaxed),
            Err(error) => {
                self.refusal.get_or_init(|| error);
                return false;
            }
        }
        true
    }

    /// Whether it was more likely meant as an expression than as a path or a glob.
    fn is_formula(&self) -> bool {
        let is_mistaken = self.refusal.get().is_some_and(|error| !error.is_absent());
        self.typed.contains(['(', ')', '+', '^', '<', '>', ' '])
            || is_mistaken && series::check_syntax(&self.typed).is_ok()
    }
}

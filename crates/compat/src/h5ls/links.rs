//! Soft and external links, and following them.

use anyhow::Result;
use store::hdf5::{Link, Resolution, Scope};

use super::listing::{Listing, Target};
use super::printer::place;

impl Listing<'_, '_> {
    /// Shows a link, on the way to which a file is opened `opens` times.
    pub(super) fn link(&mut self, path: &[u8], link: &Link, opens: u64) -> Result<()> {
        let flags = self.printer.flags;
        let (follows, target) = match link {
            Link::Soft(target) => (flags.follow_symlinks, (None, target.clone())),
            Link::External(file, target) => {
                (flags.follow_symlinks || flags.external, (Some(file.clone()), target.clone()))
            }
            Link::UserDefined => {
                self.name(path, "");
                self.printer.text.put("UD Link {cannot follow UD links}\n");
                return Ok(());
            }
        };
        // h5ls asks whether the link exists, what kind it is and what it says.
        self.printer.numbering.pass(3 * opens);
        if !follows {
            self.link_text(path, &target);
            self.printer.text.put("\n");
            return Ok(());
        }
        let again = self.followed.contains(&target);
        let scope = if again { Scope::default() } else { self.printer.scope(flags.depth()) };
        let lookup = match self.subject.file.lookup(path, true, scope) {
            Ok(lookup) => lookup,
            Err(error) => return self.printer.problem(error),
        };
        self.printer.numbering.walk(&lookup);
        match &lookup.resolution {
            Resolution::Found(_) => _ = self.printer.numbering.walk(&lookup),
            Resolution::Broken(cause) => return self.broken(path, cause),
            // h5ls leaves such a link out, and succeeds.
            Resolution::Astray => {
                let place = place(&self.subject.file, path);
                self.printer.console.note(&format_args!(
                    "{place}: the link leads around in a circle, or through no group"
                ));
                return Ok(());
            }
            Resolution::Missing if flags.no_dangling_links => {
                self.problem(path, "the link leads nowhere")?
            }
            Resolution::Missing => {}
        }
        self.link_text(path, &target);
        self.printer.text.put(" ");
        self.followed.insert(target);
        match &lookup.resolution {
            _ if again => self.printer.text.put("{Already Visited}\n"),
            Resolution::Found(object) => self.start(path, &lookup, object, true)?,
            _ => {
                self.printer.numbering.walk(&lookup);
                self.printer.text.put("{**NOT FOUND**}\n");
            }
        }
        Ok(())
    }

    fn link_text(&mut self, path: &[u8], (file, target): &Target) {
        self.name(path, "");
        let text = &mut self.printer.text;
        if let Some(file) = file {
            text.put("External Link {");
            text.verbatim(file);
            text.put(if target.starts_with(b"/") { "/" } else { "//" });
        } else {
            text.put("Soft Link {");
        }
        text.verbatim(target);
        text.put("}");
    }
}

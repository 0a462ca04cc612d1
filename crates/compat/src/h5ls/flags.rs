//! The command line of h5ls.

use std::ffi::OsString;

use anyhow::{Result, bail};
use clap::{ArgAction, Args};
use terminal_size::terminal_size_of;

const EXAMPLES: &str = "\
Examples:
  opmd h5ls -r assets/demo/lwfa_000400.h5
  opmd h5ls -vg assets/demo/lwfa_000400.h5/data/400
  opmd h5ls -d assets/demo/lwfa_000400.h5/data/400/meshes/E/z";

/// List HDF5 files with the flags and output of h5ls
#[derive(Args)]
#[command(args_override_self = true, disable_help_flag = true, after_help = EXAMPLES)]
pub struct H5ls {
    /// A file, or an object in it. Flags come before the first
    #[arg(
        value_name = "FILE[/OBJECT]",
        required_unless_present = "version",
        trailing_var_arg = true
    )]
    pub(super) files: Vec<OsString>,

    /// Enter all groups, and show full paths
    #[arg(short, long, conflicts_with = "group")]
    pub(super) recursive: bool,
    /// Show a group itself rather than its members
    #[arg(short, long)]
    pub(super) group: bool,
    /// Show full paths
    #[arg(short, long)]
    pub(super) full: bool,
    /// Show attributes, types and storage
    #[arg(short, long)]
    pub(super) verbose: bool,
    /// With -v, show where the bytes or chunks of a dataset lie
    #[arg(short, long)]
    pub(super) address: bool,
    /// Show the values of datasets and, with -v, of attributes
    #[arg(short, long)]
    pub(super) data: bool,
    /// Name the members of compound values
    #[arg(short, long)]
    pub(super) label: bool,
    /// Show integers of one byte as text
    #[arg(short, long)]
    pub(super) string: bool,
    /// Give each value a line, and describe types without C's names
    #[arg(short = 'S', long)]
    pub(super) simple: bool,
    /// Show values as their stored bytes (as in h5ls 2.2, the digits are left out of a pipe or file)
    #[arg(short = 'x', long)]
    pub(super) hexdump: bool,
    /// Wrap values at N columns; 0 gives each a line [default: the terminal's, $COLUMNS or 80]
    #[arg(short, long, value_name = "N")]
    width: Option<usize>,
    /// Show what soft and external links lead to
    #[arg(long)]
    pub(super) follow_symlinks: bool,
    /// Fail if a followed link leads nowhere
    #[arg(long, requires = "follow_symlinks")]
    pub(super) no_dangling_links: bool,
    /// Follow external links only
    #[arg(short = 'E', long)]
    pub(super) external: bool,
    /// Print the version of h5ls that this stands in for
    #[arg(short = 'V', long)]
    pub(super) version: bool,
    /// Print help
    #[arg(short, long, short_alias = '?', action = ArgAction::Help)]
    help: (),

    /// The cause of a failure is always given.
    #[arg(short = 'e', long, alias = "errors", hide = true)]
    enable_error_stack: bool,
    #[arg(long, hide = true, aliases = ["vfd-name", "vfd-value", "vfd-info"])]
    vfd: Option<OsString>,
    #[arg(long, hide = true, aliases = ["vol-value", "vol-info"])]
    vol_name: Option<OsString>,
    #[arg(long, hide = true, alias = "endpoint-url")]
    s3_cred: Option<OsString>,
    #[arg(long, hide = true)]
    hdfs_attrs: Option<OsString>,
    #[arg(long, hide = true)]
    page_buffer_size: Option<OsString>,
}

impl H5ls {
    pub(super) fn refuse_drivers(&self) -> Result<()> {
        let refused = [
            (&self.vfd, "--vfd, --vfd-name, --vfd-value or --vfd-info"),
            (&self.vol_name, "--vol-name, --vol-value or --vol-info"),
            (&self.s3_cred, "--s3-cred or --endpoint-url"),
            (&self.hdfs_attrs, "--hdfs-attrs"),
            (&self.page_buffer_size, "--page-buffer-size"),
        ];
        if let Some((_, flags)) = refused.iter().find(|(value, _)| value.is_some()) {
            bail!("h5ls does not take {flags} here: opmd reads local files, with its own driver");
        }
        Ok(())
    }

    pub(super) fn columns(&self) -> usize {
        let terminal = || Some(terminal_size_of(std::io::stderr())?.0.0.into());
        let variable = || Some(std::env::var("COLUMNS").ok()?.parse::<usize>().ok()?.max(1));
        self.width.or_else(terminal).or_else(variable).unwrap_or(80)
    }
}

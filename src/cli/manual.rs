//! Shell completions and the man page.

use std::io::{self, Write};

use bootdiff::Error;
use clap::CommandFactory;
use clap_complete::Shell;
use clap_mangen::Man;
use clap_mangen::roff::{Roff, roman};

use super::args::Cli;

pub fn completions(shell: Shell) -> Vec<u8> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "bootdiff", &mut script);
    script
}

/// One page for all commands, so that it can be piped or installed as one file.
pub fn page() -> Result<Vec<u8>, Error> {
    let mut page = Vec::new();
    write_page(&mut page).map_err(|error| Error::new("the man page", error))?;
    Ok(page)
}

fn write_page(out: &mut Vec<u8>) -> io::Result<()> {
    let mut root = Cli::command().disable_help_subcommand(true);
    root.build();
    let man = Man::new(root.clone());
    man.render_title(out)?;
    man.render_name_section(out)?;
    for command in [root.clone()].iter().chain(root.get_subcommands()) {
        let title = if command.has_subcommands() { "description" } else { command.get_name() };
        let help = command.clone().term_width(72).render_help().to_string();
        let mut section = Roff::new();
        section
            .control("SH", [&*title.to_uppercase()])
            .control("nf", [])
            .text([roman(help.trim_end())])
            .control("fi", []);
        out.write_all(section.to_roff().as_bytes())?;
    }
    Ok(())
}

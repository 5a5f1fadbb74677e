//! The list of commands in `elomill --help`, which clap alone cannot put into groups.

use std::fmt::Write;

use clap::builder::StyledStr;

const GROUPS: [(&str, &str); 7] = [
    ("Commands", "test show tune serve worker"),
    (
        "Other kinds of work",
        "speed race gauntlet tournament history bisect datagen",
    ),
    (
        "Managing tests",
        "list stop resume extend rerun edit priority delete undelete purge",
    ),
    ("Games and results", "play pgn export stats fastchess"),
    ("Setting up", "init doctor book import completions"),
    ("Running a team", "workers approve exclude restore backup"),
    ("Access", "login invite token account audit-log"),
];

/// Has the help of `cli` list its commands by [`GROUPS`].
pub fn grouped(cli: clap::Command) -> clap::Command {
    let (header, literal) = (
        cli.get_styles().get_header(),
        cli.get_styles().get_literal(),
    );
    let mut text = StyledStr::from("{about}\n\n{usage-heading} {usage}\n");
    for (title, names) in GROUPS {
        _ = writeln!(text, "\n{header}{title}:{header:#}");
        for name in names.split(' ') {
            let about = cli.find_subcommand(name).and_then(clap::Command::get_about);
            let about = about.cloned().unwrap_or_default();
            _ = writeln!(text, "  {literal}{name:12}{literal:#} {about}");
        }
    }
    _ = write!(
        text,
        "\n{header}Options:{header:#}\n{{options}}{{after-help}}"
    );
    cli.help_template(text)
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;

    #[test]
    fn each_command_is_in_one_group() {
        let cli = crate::commands::Cli::command();
        let mut commands = cli
            .get_subcommands()
            .map(clap::Command::get_name)
            .collect::<Vec<_>>();
        let mut listed = GROUPS
            .iter()
            .flat_map(|(_, names)| names.split(' '))
            .collect::<Vec<_>>();
        commands.sort_unstable();
        listed.sort_unstable();
        assert_eq!(listed, commands);
    }
}

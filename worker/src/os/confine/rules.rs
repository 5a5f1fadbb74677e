//! The Landlock rules: which files, ports and processes are within reach.

use std::thread;

use landlock::{
    ABI, Access, AccessFs, AccessNet, CompatLevel, Compatible, NetPort, PathBeneath, PathFd,
    Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetError, Scope, path_beneath_rules,
};

use crate::os::policy::{Network, Policy, Purpose};

/// Later versions add nothing that the seccomp filters leave open.
const NEWEST_USED: ABI = ABI::V6;
const WRITABLE_DEVICES: [&str; 3] = ["/dev/null", "/dev/zero", "/dev/full"];

type Error = Box<dyn std::error::Error + Send + Sync>;

/// The version of Landlock to use on this kernel, or why there is none.
pub fn landlock_abi() -> Result<u8, String> {
    // The crate gives the version only by restricting a thread, so a spare one is used.
    let ask = || {
        let ruleset = Ruleset::default().handle_access(AccessFs::Execute)?;
        Ok::<_, RulesetError>(ABI::from(ruleset.create()?.restrict_self()?.landlock))
    };
    match thread::spawn(ask).join() {
        Ok(Ok(abi)) if abi != ABI::Unsupported => Ok(abi.min(NEWEST_USED) as u8),
        Ok(Err(error)) => Err(format!("Landlock does not work here: {error}")),
        _ => Err(
            "this kernel has no Landlock, which needs Linux 5.13 or later with `landlock` \
                  in its `lsm=` list"
                .to_owned(),
        ),
    }
}

/// Restricts this thread. It is an error if the kernel cannot do all that the policy's version can.
pub fn enforce(policy: &Policy) -> Result<(), Error> {
    let abi = ABI::from(i32::from(policy.abi));
    let mut ruleset = Ruleset::default()
        .set_compatibility(CompatLevel::HardRequirement)
        .handle_access(AccessFs::from_all(abi))?;
    let mut ports: &[u16] = &[];
    if let Network::Ports(allowed) = &policy.network
        && abi >= ABI::V4
    {
        ruleset = ruleset.handle_access(AccessNet::ConnectTcp)?;
        ports = allowed;
    }
    if abi >= ABI::V6 {
        ruleset = ruleset.scope(Scope::from_all(abi))?;
    }

    let mut own = AccessFs::from_all(abi) & !(AccessFs::MakeChar | AccessFs::MakeBlock);
    if policy.purpose == Purpose::Fetch {
        own.remove(AccessFs::Execute);
    }
    // An engine takes over this process, and .NET finds its stack in that process's own map.
    let own_map = (policy.purpose == Purpose::Engine).then_some("/proc/self/maps");
    let devices = AccessFs::ReadFile | AccessFs::WriteFile;
    let port_rule = |&port| Ok::<_, RulesetError>(NetPort::new(port, AccessNet::ConnectTcp));
    ruleset
        .create()?
        .add_rule(PathBeneath::new(PathFd::new(&policy.folder)?, own))?
        .add_rules(path_beneath_rules(
            &policy.readable,
            AccessFs::from_read(abi),
        ))?
        .add_rules(path_beneath_rules(own_map, AccessFs::ReadFile))?
        .add_rules(path_beneath_rules(WRITABLE_DEVICES, devices))?
        .add_rules(ports.iter().map(port_rule))?
        .restrict_self()?;
    Ok(())
}

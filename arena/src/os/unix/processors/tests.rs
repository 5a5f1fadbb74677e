//! The figures are those of real machines, from the sysfs recordings of hwloc and util-linux.

use super::*;
use crate::os::topology::Topology;

/// Each processor's `thread_siblings_list:cpu_capacity:cpuinfo_max_freq`, the last in MHz.
const INTEL_6P_8E: &str = "0-1::5000 0-1::5000 2-3::5000 2-3::5000 4-5::5200 4-5::5200 6-7::5000 \
    6-7::5000 8-9::5200 8-9::5200 10-11::5000 10-11::5000 12::3900 13::3900 14::3900 15::3900 \
    16::3900 17::3900 18::3900 19::3900";
const ARM_A510_A710_A715_X3: &str = "0:280:2016 1:280:2016 2:280:2016 3:855:2803 4:855:2803 \
    5:855:2803 6:855:2803 7:1024:3187";
const NVIDIA_GB10: &str = "0:718:2808 1:718:2808 2:718:2808 3:718:2808 4:718:2808 5:997:3900 \
    6:997:3900 7:997:3900 8:997:3900 9:997:3900 10:731:2808 11:731:2808 12:731:2808 13:731:2808 \
    14:731:2808 15:1017:3900 16:1017:3900 17:1017:3900 18:1017:3900 19:1024:3900";
const INTEL_4_CORES: &str =
    "0,4::4700 1,5::4700 2,6::4700 3,7::4700 0,4::4700 1,5::4700 2,6::4700 3,7::4700";
const POWER7: &str = "0-3:: 0-3:: 0-3:: 0-3:: 4-7:: 4-7:: 4-7:: 4-7:: 8-11:: 8-11:: 8-11:: 8-11:: \
    12-15:: 12-15:: 12-15:: 12-15::";

fn topology_with(recording: &str, efficient: &str, allows: fn(&usize) -> bool) -> Topology {
    let devices = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| {
        let path = devices.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        if !text.is_empty() {
            fs::write(path, format!("{text}\n")).unwrap();
        }
    };
    write("cpu_atom/cpus", efficient);
    let names = [
        "topology/thread_siblings_list",
        "cpu_capacity",
        "cpufreq/cpuinfo_max_freq",
    ];
    for (number, processor) in recording.split(' ').enumerate() {
        for (name, text) in names.iter().zip(processor.split(':')) {
            write(&format!("system/cpu/cpu{number}/{name}"), text);
        }
    }
    let allowed = (0..recording.split(' ').count()).filter(allows);
    Topology::new(read_cores(devices.path(), allowed))
}

fn topology(recording: &str) -> Topology {
    topology_with(recording, "", |_| true)
}

#[test]
fn every_core_has_a_game_before_any_has_two() {
    for (recording, cores, order) in [
        (INTEL_4_CORES, 4, &[0, 1, 2, 3, 4, 5, 6, 7][..]),
        (
            POWER7,
            4,
            &[0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15],
        ),
        (
            INTEL_6P_8E,
            14,
            &[
                0, 2, 4, 6, 8, 10, 12, 13, 14, 15, 16, 17, 18, 19, 1, 3, 5, 7, 9, 11,
            ],
        ),
        (ARM_A510_A710_A715_X3, 8, &[7, 3, 4, 5, 6, 0, 1, 2]),
        (":: :: ::", 3, &[0, 1, 2]),
    ] {
        let topology = topology(recording);
        assert_eq!((topology.cores(), topology.threads()), (cores, order.len()));
        assert_eq!(topology.placements(1).concat(), order);
    }
    assert!(!topology(INTEL_4_CORES).is_hybrid() && !topology(POWER7).is_hybrid());
}

#[test]
fn a_game_stays_within_one_class_unless_none_is_wide_enough() {
    let intel = topology(INTEL_6P_8E);
    let games = [
        [0, 2, 4, 6],
        [12, 13, 14, 15],
        [16, 17, 18, 19],
        [8, 10, 1, 3],
        [5, 7, 9, 11],
    ];
    assert_eq!(intel.placements(4), games);
    assert_eq!(intel.games_within_classes(4), 3);
    assert_eq!(intel.classes_of(&[4]), (0..12).collect::<Vec<_>>());
    assert_eq!(intel.classes_of(&[19]), (12..20).collect::<Vec<_>>());
    assert_eq!(intel.placements(10)[0], [0, 2, 4, 6, 8, 10, 12, 13, 14, 15]);

    let arm = topology(ARM_A510_A710_A715_X3);
    assert_eq!(arm.placements(2), [[3, 4], [5, 6], [0, 1]]);
    let large = [5, 6, 7, 8, 9, 15, 16, 17, 18, 19];
    assert_eq!(topology(NVIDIA_GB10).classes_of(&[19]), large);
}

#[test]
fn efficiency_cores_are_known_by_name_if_not_by_frequency() {
    let close = INTEL_6P_8E.replace("3900", "4800");
    assert!(!topology(&close).is_hybrid());
    let named = topology_with(&close, "12-18,19", |_| true);
    assert_eq!(named.classes_of(&[12]), (12..20).collect::<Vec<_>>());
}

#[test]
fn only_the_allowed_processors_count() {
    let some = topology_with(INTEL_6P_8E, "12-19", |&it| it < 3);
    assert_eq!((some.cores(), some.is_hybrid()), (2, false));
    assert_eq!(some.placements(1).concat(), [0, 2, 1]);
}

//! What the engine's own tests need of the processor. It is checked here because `engine/` must
//! work as a folder by itself, and so cannot share `skip`.

use crate::support::skip;

/// Without AVX2, those tests compare the portable code with itself, and pass.
#[test]
fn the_engines_tests_reach_its_avx2_code() {
    if !(is_x86_feature_detected!("avx2")
        && is_x86_feature_detected!("bmi1")
        && is_x86_feature_detected!("popcnt"))
    {
        skip("this processor lacks AVX2, BMI1 or POPCNT");
    }
}

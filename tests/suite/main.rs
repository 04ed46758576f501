//! Tests of the command and the library, as their users see them. One binary links faster than many.

#[cfg(unix)]
mod action;
mod causes;
mod common;
mod explaining;
mod gate;
#[cfg(unix)]
mod git;
mod growth;
mod guesses;
mod history;
mod history_gate;
mod history_runs;
mod java;
mod layers;
mod layouts;
mod manual;
mod measuring;
mod mutations;
mod nights;
mod pairing;
mod pastes;
mod policy;
mod profiles;
#[cfg(unix)]
mod projects;
mod reading;
mod record;
mod reference;
mod reports;
#[cfg(unix)]
mod repository;
mod robustness;
mod round_trip;
#[cfg(target_os = "linux")]
mod screening;
mod selection;
#[cfg(unix)]
mod shards;
#[cfg(unix)]
mod sharing;
mod side_by_side;
#[cfg(unix)]
mod stand_in;
mod statistics;
mod stored;
#[cfg(target_os = "linux")]
mod turns;

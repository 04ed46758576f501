//! Decides which values of a benchmark's parameters are chosen on JMH's command line, one combination
//! at a time, and which must be left to JMH.

use crate::error::{Error, Result};
use crate::jmh::Arguments;
use crate::jmh::catalogue::Declared;
use crate::model::Params;
use foldhash::HashSet;
use std::collections::BTreeMap;

/// The combinations of parameters to run one by one, and how many results each gives.
#[derive(Debug, PartialEq)]
pub(super) struct Choices<'a> {
    pub combinations: Vec<Vec<(&'a str, &'a str)>>,
    pub results: usize,
}

impl<'a> Choices<'a> {
    /// A parameter with a value that `-p` cannot carry is left unset, so that each start of JMH runs all
    /// its values.
    pub fn of(
        benchmark: &'a Declared,
        listed: &BTreeMap<&str, &'a str>,
        arguments: &'a Arguments,
        left_to_jmh: &HashSet<(String, String)>,
    ) -> Result<Self> {
        let mut choices = Self { combinations: vec![Vec::new()], results: 1 };
        for (name, count) in &benchmark.params {
            let given = arguments
                .params
                .get(name)
                .map(|values| values.iter().map(String::as_str).collect::<Vec<_>>());
            if given.is_none() && *count == 0 {
                let benchmark = &benchmark.name;
                return Err(Error::usage(format!(
                    "{benchmark} has no default for its parameter; pass `-- -p {name}=VALUE`"
                )));
            }
            // JMH lists the values without escaping them, so only their number shows that they were split rightly.
            let defaults = listed
                .get(name.as_str())
                .map(|text| text.split(", ").collect::<Vec<_>>())
                .filter(|values| values.len() == *count);
            let is_left = left_to_jmh.contains(&(benchmark.name.clone(), name.clone()));
            match given
                .as_ref()
                .or(defaults.as_ref())
                .filter(|values| !is_left && values.iter().all(|value| Params::can_be_chosen(value)))
            {
                Some(values) => choices.multiply(name, values),
                None => choices.results *= given.map_or(*count, |values| values.len()),
            }
        }
        Ok(choices)
    }

    fn multiply(&mut self, name: &'a str, values: &[&'a str]) {
        let earlier = std::mem::take(&mut self.combinations);
        for combination in earlier {
            self.combinations
                .extend(values.iter().map(|&value| [&combination[..], &[(name, value)]].concat()));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_parameter_with_a_comma_in_a_value_is_left_to_jmh() {
        let oven =
            Declared { params: vec![("n".to_owned(), 2), ("text".to_owned(), 2)], ..Declared::default() };
        let arguments = Arguments::default();
        for text in ["a, b, c", "a,b, c"] {
            let found =
                Choices::of(&oven, &[("n", "1, 2"), ("text", text)].into(), &arguments, &HashSet::default())
                    .unwrap();
            assert_eq!(found, Choices { combinations: vec![vec![("n", "1")], vec![("n", "2")]], results: 2 });
        }
    }

    #[test]
    fn a_parameter_that_another_jar_cannot_choose_is_left_to_jmh_too() {
        let oven =
            Declared { name: "a.B.c".to_owned(), params: vec![("n".to_owned(), 2)], ..Declared::default() };
        let (arguments, left) =
            (Arguments::default(), HashSet::from_iter([("a.B.c".to_owned(), "n".to_owned())]));
        let found = Choices::of(&oven, &[("n", "1, 2")].into(), &arguments, &left).unwrap();
        assert_eq!(found, Choices { combinations: vec![Vec::new()], results: 2 });
    }
}

//! A compiled template, with guards for the work that MiniJinja's fuel does not count.
//!
//! Fuel pays for a list's own slots, not for what they hold. `[1] * 99999999`, or `[a, a]` assigned
//! to `a` sixty times, costs almost nothing to make and then takes hours to print or compare. So
//! every list and map that a template makes, compares or hands to a filter is charged for its
//! full, written-out size.

use std::collections::BTreeMap;
use std::fmt;

use minijinja::machinery::{
    CodeGenerator, Instruction, Instructions, Token, eval, make_string_output, parse, tokenize,
};
use minijinja::value::{Kwargs, ValueKind};
use minijinja::{AutoEscape, Environment, Error, ErrorKind, State, Value, context, filters};

use super::MAX_RENDERED_MEGABYTES;
use super::references::Row;

const CHARGE: &str = "_charge";
const SLICE: &str = "_slice";
/// Filters and tests that neither look inside a value nor make a new one.
const SHALLOW: [&str; 9] =
    [CHARGE, "length", "count", "default", "d", "first", "defined", "undefined", "none"];
/// Tells the engine to look a filter up by its name.
const UNCACHED: u8 = u8::MAX;
const MAX_NESTING: usize = 128;
const MAX_INDENT: usize = 8;
const BYTES_PER_FUEL: usize = 64;

self_cell::self_cell!(
    pub(super) struct Program {
        owner: String,
        #[covariant]
        dependent: Instructions,
    }
);

impl Program {
    pub fn add_guards(environment: &mut Environment) {
        environment.add_filter(CHARGE, |state: &State, value: Value| {
            charge(state, &value, 0).map(|()| value)
        });
        environment.add_filter(SLICE, slice);
        environment.add_filter("tojson", tojson);
    }

    pub fn compile(
        environment: &Environment,
        file: &'static str,
        text: &str,
    ) -> Result<Self, Error> {
        Self::try_new(without_constant_products(environment, text), |source| {
            let mut generator = CodeGenerator::new(file, source);
            generator.compile_stmt(&parse(source, file, environment.syntax().clone())?);
            Ok(guarded(generator.finish().0))
        })
    }

    /// The names that it uses and does not itself define.
    pub fn free_names(&self, environment: &Environment) -> Vec<String> {
        let template = environment.template_from_str(self.borrow_owner());
        template.into_iter().flat_map(|template| template.undeclared_variables(false)).collect()
    }

    pub fn render(&self, environment: &Environment, context: Value) -> Result<String, Error> {
        let (mut text, blocks) = (String::new(), BTreeMap::new());
        let output = &mut make_string_output(&mut text);
        eval(environment, self.borrow_dependent(), context, &blocks, output, AutoEscape::None)?;
        if text.len() > MAX_RENDERED_MEGABYTES << 20 {
            return Err(ErrorKind::WriteFailure.into());
        }
        Ok(text)
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.borrow_dependent().name())
    }
}

/// The compiler works out constant expressions with no fuel at all. A filter on the left of each
/// `*` puts that work off until it can be charged.
fn without_constant_products(environment: &Environment, text: &str) -> String {
    let (mut rewritten, mut copied, mut after_operand) = (String::new(), 0, false);
    for (token, span) in tokenize(text, false, environment.syntax().clone()).map_while(Result::ok) {
        if matches!(token, Token::Mul) && after_operand {
            let star = span.start_offset as usize;
            rewritten.extend([&text[copied..star], "|", CHARGE]);
            copied = star;
        }
        after_operand = !matches!(token, Token::ParenOpen | Token::Comma);
    }
    rewritten + &text[copied..]
}

/// Moves each instruction that needs a guard to the end, with its guard, and jumps there and back.
/// Nothing else moves, so the template's own jumps stay right.
fn guarded(mut code: Instructions) -> Instructions {
    let exit = code.add(Instruction::Jump(0));
    let mut end = exit + 1;
    for at in 0..exit {
        let Some(detour) = code.get(at).and_then(with_guard) else { continue };
        let line = code.get_line(at).unwrap_or(0) as u16;
        *code.get_mut(at).expect("it was just read") = Instruction::Jump(end);
        for instruction in detour {
            code.add_with_line(instruction, line);
        }
        end = code.add(Instruction::Jump(at + 1)) + 1;
    }
    *code.get_mut(exit).expect("it was added above") = Instruction::Jump(end);
    code
}

fn with_guard<'s>(instruction: &Instruction<'s>) -> Option<Vec<Instruction<'s>>> {
    use Instruction::*;
    let charge = || ApplyFilter(CHARGE, Some(1), UNCACHED);
    // Gathers the arguments, charges for them, and spreads them out again as `f(*arguments)` does.
    let with_arguments = |count: Option<u16>, call| {
        vec![BuildList(count.map(usize::from)), charge(), UnpackLists(1), call, charge()]
    };
    Some(match *instruction {
        ApplyFilter(name, ..) | PerformTest(name, ..) if SHALLOW.contains(&name) => return None,
        ApplyFilter(name, count, id) => with_arguments(count, ApplyFilter(name, None, id)),
        PerformTest(name, count, id) => with_arguments(count, PerformTest(name, None, id)),
        BuildList(_) | BuildTuple(_) | BuildMap(_) | Add | Mul | CallFunction("dict", _) => {
            vec![instruction.clone(), charge()]
        }
        Eq | Ne | Lt | Lte | Gt | Gte | In | CompareAndPreserve(_) => {
            vec![charge(), Swap, charge(), Swap, instruction.clone()]
        }
        GetItem => vec![charge(), GetItem],
        Slice => vec![ApplyFilter(SLICE, Some(4), UNCACHED), charge()],
        _ => return None,
    })
}

fn charge(state: &State, value: &Value, depth: usize) -> Result<(), Error> {
    let pay = |bytes: usize| {
        state.consume_fuel((1 + (bytes + depth * MAX_INDENT) / BYTES_PER_FUEL) as u64)
    };
    // Whole rows are charged at once, so that large tables can be sorted and filtered.
    if let Some(row) = value.downcast_object_ref::<Row>() {
        return pay(row.bytes);
    }
    // The engine itself charges for a string that stands alone.
    if depth > 0 {
        pay(value.as_str().map_or(0, str::len))?;
    }
    match value.kind() {
        _ if depth > MAX_NESTING => Err(ErrorKind::OutOfFuel.into()),
        ValueKind::Seq | ValueKind::Iterable => {
            value.try_iter()?.checked().try_for_each(|item| charge(state, &item?, depth + 1))
        }
        ValueKind::Map => value.try_iter()?.try_for_each(|key| {
            charge(state, &key, depth + 1)?;
            charge(state, &value.get_item(&key)?, depth + 1)
        }),
        _ => Ok(()),
    }
}

/// The engine's own writes any width of indentation before it charges for it.
fn tojson(value: &Value, indent: Option<Value>, options: Kwargs) -> Result<Value, Error> {
    let indent = indent.or(options.get("indent")?);
    if indent > Some(Value::from(MAX_INDENT)) {
        let reason = format!("the indent must be a number up to {MAX_INDENT}");
        return Err(Error::new(ErrorKind::InvalidOperation, reason));
    }
    filters::tojson(value, indent, options)
}

/// The engine slices an undefined value into `[]`, which would hide a mistake and reach the prompt.
fn slice(state: &State, value: Value, from: Value, to: Value, step: Value) -> Result<Value, Error> {
    if value.is_undefined() {
        return Ok(value);
    }
    let sliced = state.env().compile_expression("value[from:to:step]")?;
    sliced.eval(context! { value, from, to, step }).map_err(|error| {
        // Without its own place, the error takes that of the template's slice.
        Error::new(error.kind(), error.detail().unwrap_or("cannot slice").to_owned())
    })
}

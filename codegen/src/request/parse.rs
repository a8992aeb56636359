//! The grammar of templates.
//!
//! ```text
//! value     = first ["if" condition ["else" value]]
//! first     = term {"or" term}
//! term      = literal | "unset" | hole | object | array | match | call | "(" value ")"
//! condition = test joined by "&&" and "||"
//! test      = "!" test | "(" condition ")" | hole ("==" | "!=") patterns | term
//! ```

use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{Error, Ident, Lit, LitStr, Result, Token, token};

use super::template::{Arm, Condition, Form, Hole, Item, Object, Pattern, Pick, Value, Walk};
use super::vocabulary::CONVERSIONS;
use crate::settings::{arguments, commas};
use crate::suggest::unknown;

syn::custom_keyword!(or);

impl Parse for Value {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let value = alternatives(input)?;
        let span = value.span;
        if input.parse::<Option<Token![if]>>()?.is_none() {
            return Ok(value);
        }
        let condition = input.parse()?;
        let otherwise = match input.parse::<Option<Token![else]>>()? {
            Some(_) => input.parse()?,
            None => Self::unset(span),
        };
        Ok(Self { span, form: Form::If(condition, Box::new([value, otherwise])) })
    }
}

/// `a or b or c` leans right, so that writing it asks about each only once.
fn alternatives(input: ParseStream<'_>) -> Result<Value> {
    let first = term(input)?;
    Ok(match input.parse::<Option<or>>()? {
        Some(_) => Value { span: first.span, form: Form::Or([first, alternatives(input)?].into()) },
        None => first,
    })
}

fn term(input: ParseStream<'_>) -> Result<Value> {
    let span = input.span();
    let content;
    let form = if input.peek(token::Paren) {
        syn::parenthesized!(content in input);
        return content.parse();
    } else if input.peek(token::Brace) {
        syn::braced!(content in input);
        Form::Object(object(&content)?)
    } else if input.peek(token::Bracket) {
        syn::bracketed!(content in input);
        Form::Array(commas(&content, item)?)
    } else if input.parse::<Option<Token![match]>>()?.is_some() {
        let subject = input.parse()?;
        syn::braced!(content in input);
        Form::Match(subject, commas(&content, arm)?)
    } else if input.peek(Lit) {
        Form::Literal(literal(&input.parse()?)?)
    } else if input.peek(Ident) && input.peek2(token::Paren) {
        call(input)?
    } else if input.peek(Ident) {
        let hole: Hole = input.parse()?;
        match hole.path().as_str() {
            "unset" => Form::Unset,
            "null" => Form::Literal(serde_json::Value::Null),
            _ => Form::Hole(hole),
        }
    } else {
        return Err(input.error("expected JSON, or a name where a value goes"));
    };
    Ok(Value { span, form })
}

fn literal(literal: &Lit) -> Result<serde_json::Value> {
    let number = |digits: &str| digits.parse().ok().map(serde_json::Value::Number);
    let value = match literal {
        Lit::Str(text) => Some(text.value().into()),
        Lit::Bool(flag) => Some(flag.value.into()),
        Lit::Int(digits) => number(digits.base10_digits()),
        Lit::Float(digits) => number(digits.base10_digits()),
        _ => None,
    };
    value.ok_or_else(|| Error::new(literal.span(), "expected a JSON string, number or boolean"))
}

fn object(input: ParseStream<'_>) -> Result<Object> {
    let mut object = Object::default();
    commas(input, |input| {
        if input.parse::<Option<Token![..]>>()?.is_some() {
            object.spread = Some(input.parse()?);
            return Ok(());
        }
        if !input.peek(LitStr) {
            return Err(input.error("a key is a string in double quotes, as in JSON"));
        }
        let key: LitStr = input.parse()?;
        if object.members.iter().any(|(other, _)| other.value() == key.value()) {
            let message = "the object has this key already; for a fallback, write `a or b`";
            return Err(Error::new(key.span(), message));
        }
        input.parse::<Token![:]>()?;
        object.members.push((key, input.parse()?));
        Ok(())
    })?;
    Ok(object)
}

fn item(input: ParseStream<'_>) -> Result<Item> {
    let is_spread = input.parse::<Option<Token![..]>>()?.is_some();
    Ok(Item { is_spread, value: input.parse()? })
}

fn arm(input: ParseStream<'_>) -> Result<Arm> {
    let patterns = match input.parse::<Option<Token![_]>>()? {
        Some(_) => Vec::new(),
        None => patterns(input)?,
    };
    input.parse::<Token![=>]>()?;
    Ok(Arm { patterns, value: input.parse()? })
}

fn patterns(input: ParseStream<'_>) -> Result<Vec<Pattern>> {
    let mut patterns = Vec::new();
    loop {
        patterns.push(match input.peek(LitStr) {
            true => Pattern::Text(input.parse()?),
            false => Pattern::Variant(input.parse()?),
        });
        if input.peek(Token![||]) || input.parse::<Option<Token![|]>>()?.is_none() {
            return Ok(patterns);
        }
    }
}

fn call(input: ParseStream<'_>) -> Result<Form> {
    let name: Ident = input.parse()?;
    let walk = match name.to_string().as_str() {
        "blocks" => Walk::Blocks,
        "attachments" => Walk::Attachments,
        "join" => Walk::Join,
        "concat" => return arguments(input, Value::parse).map(Form::Concat),
        conversion if CONVERSIONS.contains(&conversion) => {
            let content;
            syn::parenthesized!(content in input);
            return Ok(Form::Convert(name, content.parse()?));
        }
        _ => {
            let known = [&["blocks", "attachments", "join", "concat"], CONVERSIONS].concat();
            return Err(unknown("function", &name, &known));
        }
    };
    Ok(Form::Walk(walk, arguments(input, pick)?))
}

fn pick(input: ParseStream<'_>) -> Result<Pick> {
    let kind = input.parse()?;
    let filter = input.parse::<Option<Token![if]>>()?.map(|_| input.parse()).transpose()?;
    let template = input.parse::<Option<Token![=>]>>()?.map(|_| input.parse()).transpose()?;
    Ok(Pick { kind, filter, template })
}

impl Parse for Hole {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let name = input.parse()?;
        let field = match input.parse::<Option<Token![.]>>()? {
            Some(_) if input.peek(LitStr) => Some(input.parse::<LitStr>()?.value()),
            Some(_) => Some(Ident::parse_any(input)?.unraw().to_string()),
            None => None,
        };
        Ok(Self { name, field })
    }
}

impl Parse for Condition {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let mut any = Vec::new();
        loop {
            let mut all = vec![test(input)?];
            while input.parse::<Option<Token![&&]>>()?.is_some() {
                all.push(test(input)?);
            }
            any.push(Self::All(all));
            if input.parse::<Option<Token![||]>>()?.is_none() {
                return Ok(Self::Any(any));
            }
        }
    }
}

fn test(input: ParseStream<'_>) -> Result<Condition> {
    if input.parse::<Option<Token![!]>>()?.is_some() {
        return Ok(Condition::Not(Box::new(test(input)?)));
    }
    if input.peek(token::Paren) {
        let content;
        syn::parenthesized!(content in input);
        return content.parse();
    }
    let value = term(input)?;
    let Form::Hole(hole) = &value.form else { return Ok(Condition::Set(value)) };
    Ok(if input.parse::<Option<Token![==]>>()?.is_some() {
        Condition::Is(hole.clone(), patterns(input)?)
    } else if input.parse::<Option<Token![!=]>>()?.is_some() {
        Condition::Not(Box::new(Condition::Is(hole.clone(), patterns(input)?)))
    } else {
        Condition::Set(value)
    })
}

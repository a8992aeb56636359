//! `#[wire("a.b")]`: a typed field of the adapter that goes into the body when it is set.

use syn::spanned::Spanned;
use syn::{Attribute, Data, DeriveInput, Error, LitStr, Result};

use super::template::{Form, Object, Value};

pub(super) fn add_fields(body: &mut Object, item: &DeriveInput, errors: &mut Vec<Error>) {
    let is_wire = |attribute: &&Attribute| attribute.path().is_ident("wire");
    for misplaced in item.attrs.iter().filter(is_wire) {
        errors.push(Error::new_spanned(misplaced, "`#[wire]` belongs on a field"));
    }
    let Data::Struct(data) = &item.data else {
        return errors.push(Error::new(item.ident.span(), "an adapter is a struct"));
    };
    let mut paths = Vec::new();
    for (field, member) in data.fields.iter().zip(data.fields.members()) {
        for attribute in field.attrs.iter().filter(is_wire) {
            let value = Value { span: field.ty.span(), form: Form::Field(member.clone()) };
            let added = attribute.parse_args().and_then(|path: LitStr| {
                if paths.contains(&path.value()) {
                    return Err(Error::new(path.span(), "another field has this path already"));
                }
                paths.push(path.value());
                add(body, &path.value(), &path, value)
            });
            errors.extend(added.err());
        }
    }
}

/// Puts `value` at `path`. What the template has there becomes its fallback.
fn add(object: &mut Object, path: &str, whole: &LitStr, value: Value) -> Result<()> {
    let (key, rest) = path.split_once('.').map_or((path, None), |(key, rest)| (key, Some(rest)));
    let span = whole.span();
    if key.is_empty() {
        return Err(Error::new(span, "a path is keys between dots, as in \"options.seed\""));
    }
    let at = object.members.iter().position(|(other, _)| other.value() == key);
    let at = at.unwrap_or_else(|| {
        object.members.push((LitStr::new(key, span), Value::unset(span)));
        object.members.len() - 1
    });
    let slot = &mut object.members[at].1;
    let Some(rest) = rest else {
        slot.form = Form::Or(Box::new([value, slot.clone()]));
        return Ok(());
    };
    if matches!(slot.form, Form::Unset) {
        slot.form = Form::Object(Object::default());
    } else if slot.is_constant() {
        // An object whose only hole is unset is left out, and this one must stay.
        let (mut with_field, without) = (slot.clone(), slot.clone());
        if let Form::Object(inner) = &mut with_field.form {
            add(inner, rest, whole, value)?;
            slot.form = Form::Or(Box::new([with_field, without]));
            return Ok(());
        }
    }
    let inner = match &mut slot.form {
        Form::Or(both) if both[1].is_constant() => &mut both[0].form,
        form => form,
    };
    match inner {
        Form::Object(inner) => add(inner, rest, whole, value),
        _ => Err(Error::new(span, format!("`{key}` is not a plain object in `body`"))),
    }
}

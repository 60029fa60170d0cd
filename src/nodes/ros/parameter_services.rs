//! What `ros2 param` calls. r2r's own services would let a value be set that the node never reads again.

use anyhow::Result;
use r2r::{
    WrappedServiceTypeSupport,
    rcl_interfaces::{
        msg::{ListParametersResult, ParameterDescriptor, ParameterValue, SetParametersResult},
        srv::{
            DescribeParameters, GetParameterTypes, GetParameters, ListParameters, SetParameters,
            SetParametersAtomically,
        },
    },
};

use super::{Parameters, Wiring, parameter::Value};

impl<E: Send + 'static> Wiring<E> {
    pub(super) fn serve_parameters(&mut self) -> Result<()> {
        self.answer::<ListParameters::Service>("~/list_parameters", |all, request| {
            let names = all.0.iter().map(|(parameter, _)| parameter.name.to_owned());
            let names = names.filter(|name| request.prefixes.is_empty() || request.prefixes.contains(name)).collect();
            ListParameters::Response { result: ListParametersResult { names, prefixes: vec![] } }
        })?;
        self.answer::<GetParameters::Service>("~/get_parameters", |all, request| GetParameters::Response {
            values: request.names.iter().map(|name| value(all, name)).collect(),
        })?;
        self.answer::<GetParameterTypes::Service>("~/get_parameter_types", |all, request| {
            GetParameterTypes::Response { types: request.names.iter().map(|name| value(all, name).type_).collect() }
        })?;
        self.answer::<DescribeParameters::Service>("~/describe_parameters", |all, request| {
            DescribeParameters::Response {
                descriptors: request.names.iter().map(|name| descriptor(all, name)).collect(),
            }
        })?;
        self.answer::<SetParameters::Service>("~/set_parameters", |_, request| SetParameters::Response {
            results: request.parameters.iter().map(|_| read_only()).collect(),
        })?;
        self.answer::<SetParametersAtomically::Service>("~/set_parameters_atomically", |_, _| {
            SetParametersAtomically::Response { result: read_only() }
        })
    }

    /// Answers on the spinning thread, so that a busy node still does.
    fn answer<S: WrappedServiceTypeSupport + 'static>(
        &mut self,
        name: &str,
        answer: fn(&Parameters, &S::Request) -> S::Response,
    ) -> Result<()> {
        let parameters = self.parameters.clone();
        self.serve::<S>(name, move |request| {
            let response = answer(&parameters, &request.message);
            let _ = request.respond(response);
            None
        })
    }
}

fn read_only() -> SetParametersResult {
    SetParametersResult {
        successful: false,
        reason: "gamma's parameters are read-only; restart the node with the new value".into(),
    }
}

/// The types' numbers are those of `rcl_interfaces/ParameterType`.
fn value(all: &Parameters, name: &str) -> ParameterValue {
    let unset = ParameterValue::default();
    match all.find(name).map(|(_, value)| value.clone()) {
        None => unset,
        Some(Value::Flag(bool_value)) => ParameterValue { type_: 1, bool_value, ..unset },
        Some(Value::Count(count)) => ParameterValue { type_: 2, integer_value: count.into(), ..unset },
        Some(Value::Number(double_value)) => ParameterValue { type_: 3, double_value, ..unset },
        Some(Value::Text(string_value)) => ParameterValue { type_: 4, string_value, ..unset },
    }
}

fn descriptor(all: &Parameters, name: &str) -> ParameterDescriptor {
    let declared = all.find(name).map(|(parameter, _)| parameter);
    ParameterDescriptor {
        name: name.into(),
        type_: value(all, name).type_,
        description: declared.map_or("", |parameter| parameter.description).into(),
        additional_constraints: declared.map(|parameter| parameter.kind.to_string()).unwrap_or_default(),
        read_only: true,
        ..Default::default()
    }
}

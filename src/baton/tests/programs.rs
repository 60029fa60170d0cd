use anyhow::Result;
use gamma_baton::{
    Model,
    agent::{Agent, Draft, Request, coder::Coder},
};

use crate::world::{PICK, chain};

struct Says(String);

impl Model for Says {
    fn ask(&self, _: &str, _: &str, _: Option<&[u8]>) -> Result<String> {
        Ok(self.0.clone())
    }
}

fn draft(answer: &str) -> Draft {
    let subtask = &chain(PICK)[0];
    let request = Request { subtask, is_carrying: false, grasp: None, constraints: vec![], failures: vec![] };
    Coder(Box::new(Says(answer.into()))).draft(&request).unwrap()
}

#[test]
fn a_program_becomes_a_skill_that_reads_as_a_sentence() {
    let answer = "Here it is:\n```rhai\nfor z in [0.2, 0.1] { move_to(\"can\", 0, 0, z); }\n\
                  vla_act(\"can\", 0.01, \"between the fingers\"); withdraw(0.05);\n```";
    let Draft::Skill(skill) = draft(answer) else { panic!("{:?}", draft(answer)) };
    assert_eq!(
        skill.to_string(),
        "go to the can (20 cm up); go to the can (10 cm up); once the wrist view shows the can within 1 cm of straight \
         ahead (between the fingers), call the policy; withdraw by 5 cm"
    );
}

#[test]
fn a_program_that_is_wrong_or_reaches_for_more_is_no_skill() {
    const ACT: &str = r#"vla_act("can", 0.01, "");"#;
    for (program, cause) in [
        ("I would pick it up.".into(), "Syntax error"),
        (String::new(), "never calls vla_act"),
        (format!("loop {{}} {ACT}"), "Too many operations"),
        (format!("loop {{ open_gripper(); }} {ACT}"), "over 32 calls"),
        (format!("fn f() {{ f() }} f(); {ACT}"), "Stack overflow"),
        (format!("let s = \"x\"; loop {{ s += s; }} {ACT}"), "too large"),
        (format!("{ACT} {ACT}"), "twice"),
        (format!("move_to(\"can\", 0, 0, 10); {ACT}"), "lengths are in metres"),
        (format!("move_to(\"can\", 0, 0, 0.0 / 0.0); {ACT}"), "NaN"),
        (format!("move_to(\"stove\", 0, 0, 0); {ACT}"), r#"it names "stove""#),
        (format!("orient(\"down\", \"up\"); {ACT}"), "no hand can be pointing down and facing up"),
        (r#"vla_act("can", 5, "");"#.into(), "`within` is 0.002 to 0.1"),
        (r#"vla_act("can", 0.01, "\x1b[2J");"#.into(), "single lines"),
        (format!("import \"other\"; {ACT}"), "Syntax error"),
        (format!("eval(\"1\"); {ACT}"), "eval"),
        (format!("open_file(\"notes\"); {ACT}"), "Function not found"),
    ] {
        let Draft::Broken(why) = draft(&program) else { panic!("{program}") };
        assert!(why.rsplit("is refused").next().unwrap().contains(cause), "{why}");
    }
}

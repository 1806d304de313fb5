use std::path::Path;

use serde_json::{Value, json};

use super::{MarkedVersion, apply};
use crate::error::Result;
use crate::olm::{File, Store};

const KETTLE: &str = r#"// +groupName=example.com
package v1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"example.com/kettle/api/shared"
)

// +MARK:displayName="Tea Kettle",resources={{Service,v1},{Deployment,apps/v1,"boiler"}}

// Kettle boils water.
//
//nolint:lll
// It whistles.
// TODO: descale.
// ---
// For developers.
type Kettle struct {
	metav1.TypeMeta `json:",inline"`
	Spec KettleSpec `json:"spec"`
	Status *KettleStatus `json:"status,omitempty"`
}

type (
	KettleSpec struct {
		Plain string `json:"plain"` // +MARK:type=spec
		// How hot.
		// +optional
		//+MARK:type=spec,order=1,xDescriptors={"urn:a", "urn:b"}
		// +MARK:type=spec,xDescriptors="urn:c"
		MaxURLHeat int `yaml:"no" json:"heat,omitempty"`
		// +MARK:type=spec,displayName=All cups
		Cups []*Cup `json:"cups"`
		shared.Power `json:",inline"`
		Hidden Cup `json:"-"`
		private Cup
	}
)

type Cup struct {
	// +MARK:type=spec
	// +MARK:type=status,displayName="Cup's \"size\""
	Size int
	Saucer *Cup `json:"saucer"`
}

type KettleStatus struct {
	Last map[string]Cup `json:"last"`
}
"#;

const SHARED: &str = "package shared\ntype Power struct {\n// +MARK:type=spec\nWatts int `json:\"watts\"`\n}\n";

fn applied(kettle: &str, mut owned: Vec<Value>) -> Result<Vec<Value>> {
    let file = |(path, text): (&str, &str)| {
        let text = text.replace("MARK", "operator-sdk:csv:customresourcedefinitions");
        File::new(Path::new(""), path, Store::default().entry(text.into()))
    };
    let files = [("api/v1/kettle.go", kettle), ("api/shared/power.go", SHARED), ("api/v1/a_test.go", "!")].map(file);
    let api = |version: &str| MarkedVersion {
        name: "kettles.example.com".into(),
        group: "example.com".into(),
        version: version.into(),
        kind: "Kettle".into(),
    };
    apply(&files, &mut owned, &[api("v1"), api("v2")]).map(|()| owned)
}

#[test]
fn markers_on_nested_and_imported_types_become_descriptors() {
    let expected = json!({
        "name": "kettles.example.com", "version": "v1", "kind": "Kettle", "displayName": "Tea Kettle",
        "description": "Kettle boils water.\n\nIt whistles.",
        "resources": [
            {"kind": "Service", "version": "v1", "name": ""},
            {"kind": "Deployment", "version": "apps/v1", "name": "boiler"},
        ],
        "specDescriptors": [
            {"path": "heat", "displayName": "Max URLHeat", "description": "How hot.", "x-descriptors": ["urn:a", "urn:b", "urn:c"]},
            {"path": "cups", "displayName": "All cups"},
            {"path": "cups[0].Size", "displayName": "Size"},
            {"path": "watts", "displayName": "Watts"},
        ],
        "statusDescriptors": [{"path": "last.Size", "displayName": "Cup's \"size\""}],
    });
    for source in [KETTLE.to_owned(), format!("\u{FEFF}{}", KETTLE.replace('\n', "\r\n"))] {
        assert_eq!(applied(&source, Vec::new()).unwrap(), std::slice::from_ref(&expected));
    }
}

#[test]
fn an_entry_is_made_anew_but_for_its_line_breaks_and_others_stay() {
    let entry = |version: &str, description: &str| json!({"name": "kettles.example.com", "version": version, "kind": "Kettle", "description": description});
    let joined = "Kettle boils water. \n It whistles.";
    let owned = applied(KETTLE, vec![entry("v1", joined), entry("v2", "By hand.")]).unwrap();
    assert_eq!((owned.len(), &owned[0]), (2, &entry("v2", "By hand.")));
    assert_eq!((&owned[1]["description"], &owned[1]["displayName"]), (&json!(joined), &json!("Tea Kettle")));
    let owned = applied(KETTLE, vec![entry("v1", "Stale.")]).unwrap();
    assert_eq!(owned[0]["description"], "Kettle boils water.\n\nIt whistles.");
}

#[test]
fn a_fault_is_reported_at_its_line() {
    for (from, to, line, cause) in [
        ("displayName=All", "displayname=All", 32, "`displayname` is not one of"),
        ("\"urn:c\"", "urn:c", 30, "needs quotes"),
        ("\"urn:b\"}", "\"urn:b\"", 29, "ends where `}` belongs"),
        ("order=1", "order=first", 29, "not a whole number"),
        ("{Service,v1}", "{Service}", 9, "a resource is"),
        ("Size int", "Size int int", 43, "not valid Go"),
    ] {
        let error = applied(&KETTLE.replace(from, to), Vec::new()).unwrap_err();
        assert!(error.message().contains(cause) && error.location().unwrap().line() == Some(line), "{to}: {error}");
    }
    let one_line = format!("// Types.\n{KETTLE}").replace('\n', "\r");
    assert!(applied(&one_line, Vec::new()).unwrap_err().message().contains("no `package` line"));
}

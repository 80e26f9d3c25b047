// Command bundle prints, as JSON, what Operator Framework's validators say of a bundle's folder.
package main

import (
	"encoding/json"
	"fmt"
	"os"

	"github.com/operator-framework/api/pkg/manifests"
	"github.com/operator-framework/api/pkg/validation"
)

type verdict struct {
	Errors   []string `json:"errors"`
	Warnings []string `json:"warnings"`
}

func main() {
	if len(os.Args) < 2 {
		fmt.Fprintln(os.Stderr, "usage: bundle FOLDER [operatorhub]")
		os.Exit(2)
	}
	forHub := len(os.Args) > 2 && os.Args[2] == "operatorhub"
	if err := json.NewEncoder(os.Stdout).Encode(validate(os.Args[1], forHub)); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(2)
	}
}

// validate runs the validators that every bundle must pass and, if asked, those that a
// bundle must pass to be listed in a public catalogue.
func validate(folder string, forHub bool) verdict {
	found := verdict{Errors: []string{}, Warnings: []string{}}
	bundle, err := manifests.GetBundleFromDir(folder)
	if err != nil {
		found.Errors = append(found.Errors, err.Error())
		return found
	}
	validators := validation.DefaultBundleValidators.WithValidators(validation.ObjectValidator)
	if forHub {
		validators = validators.WithValidators(
			validation.OperatorHubV2Validator,
			validation.StandardCapabilitiesValidator,
			validation.StandardCategoriesValidator,
			validation.AlphaDeprecatedAPIsValidator,
			validation.GoodPracticesValidator,
		)
	}
	for _, result := range validators.Validate(bundle.ObjectsToValidate()...) {
		for _, each := range result.Errors {
			found.Errors = append(found.Errors, each.Error())
		}
		for _, each := range result.Warnings {
			found.Warnings = append(found.Warnings, each.Error())
		}
	}
	return found
}

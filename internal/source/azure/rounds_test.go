package azure

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"

	"github.com/capz-doctor/capz-doctor/internal/state"
	"github.com/capz-doctor/capz-doctor/test/support/armsim"
)

func round(t *testing.T, reader *Reader, wants state.Wants) *state.State {
	st := &state.State{}
	reader.NextRound()
	reader.Read(t.Context(), st, wants)
	return st
}

func TestLookUpsAreNotRepeatedEachRound(t *testing.T) {
	sim, kinds := world(t)
	lookUps := []armsim.Route{
		armsim.SKUList, armsim.MarketplaceGet, armsim.MarketplaceList, armsim.CommunityGet, armsim.CommunityDefinition, armsim.GalleryGet,
	}
	reader := newReader(t, quick(sim))
	round(t, reader, everything(kinds))
	first, usages := sim.Count(lookUps...), sim.Count(armsim.UsageList)
	expectAllOK(t, round(t, reader, everything(kinds)))
	if sim.Count(lookUps...) != first || sim.Count(armsim.UsageList) != 2*usages {
		t.Errorf("%d look-ups after %d, and %d pages of usages after %d", sim.Count(lookUps...), first, sim.Count(armsim.UsageList), usages)
	}
}

func TestNextRoundForgetsAnOutage(t *testing.T) {
	sim := armsim.Start(t, armsim.Options{})
	reader, wants := newReader(t, quick(sim)), pools(fleet(sim, 4, 2)...)
	sim.Inject(armsim.Fault{Effect: armsim.Error(404, "SubscriptionNotFound")})
	expectReads(t, round(t, reader, wants), state.ReadScaleSet, state.Failed, 4, "")
	sim.ClearFaults()
	expectAllOK(t, round(t, reader, wants))
}

// tokens gives one of its answers to each request for a token. "" is a failure.
type tokens []string

func (t *tokens) GetToken(context.Context, policy.TokenRequestOptions) (azcore.AccessToken, error) {
	token := (*t)[0]
	if *t = (*t)[1:]; token == "" {
		return azcore.AccessToken{}, errors.New("the authority is down")
	}
	return azcore.AccessToken{Token: token, ExpiresOn: time.Now().Add(time.Hour)}, nil
}

func TestSignsInAgainOnlyAfterAFailureOrARejectedToken(t *testing.T) {
	sim, left := armsim.Start(t, armsim.Options{}), tokens{"", "expired", armsim.Token, "spare"}
	options := quick(sim)
	options.Credential = &left
	reader, wants := newReader(t, options), pools(fleet(sim, 1, 1)...)
	expectReads(t, round(t, reader, wants), state.ReadScaleSet, state.Failed, 1, "authority is down")
	expectReads(t, round(t, reader, wants), state.ReadScaleSet, state.Failed, 1, "rejected the token")
	for range 3 {
		expectAllOK(t, round(t, reader, wants))
	}
	if len(left) != 1 {
		t.Errorf("tokens left: %q", left)
	}
}

func TestATokenThatExpiresBetweenRoundsCostsNoRead(t *testing.T) {
	sim, left := armsim.Start(t, armsim.Options{}), tokens{armsim.Token, armsim.Token, "spare"}
	options := quick(sim)
	options.Credential = &left
	reader, wants := newReader(t, options), pools(fleet(sim, 1, 1)...)
	round(t, reader, wants)
	sim.Inject(armsim.Fault{Times: 1, Effect: armsim.Error(401, "ExpiredAuthenticationToken")})
	if expectAllOK(t, round(t, reader, wants)); len(left) != 1 {
		t.Errorf("tokens left: %q", left)
	}
}

func TestFairIntervalTakesATenthOfTheTightestRefill(t *testing.T) {
	sim := armsim.Start(t, armsim.Options{})
	reader, wants := newReader(t, quick(sim)), pools(fleet(sim, 49, 10)...)
	for range 2 {
		round(t, reader, wants)
		// 50 lists, of which Compute regains 5 a second.
		if got := reader.FairInterval(); got != 100*time.Second {
			t.Errorf("%s for %d requests", got, sim.Count())
		}
	}
}

package journal

// ClaimStep is what a replica does about the claim to publish, which package claim explains.
type ClaimStep string

// The steps.
const (
	Ask     ClaimStep = "ask"     // whether the holder is still at work
	Keep    ClaimStep = "keep"    // the holder's answer
	Take    ClaimStep = "take"    // if nobody holds it, or the holder has not answered
	Release ClaimStep = "release" // on a clean stop
)

// Claim is one replica's step.
type Claim struct {
	Step    ClaimStep `json:"step"`
	Replica string    `json:"replica"`
}

// Claimants is who may publish, and who has asked to. Either may be empty.
type Claimants struct{ Holder, Asker string }

// apply passes over a step that others have overtaken, so the journal's order settles every race.
func (c *Claimants) apply(claim *Claim) {
	isHolder := claim.Replica == c.Holder
	switch {
	case claim.Step == Ask && !isHolder:
		c.Asker = claim.Replica
	case claim.Step == Keep && isHolder:
		c.Asker = ""
	case claim.Step == Take && (c.Holder == "" || c.Asker == claim.Replica):
		*c = Claimants{Holder: claim.Replica}
	case claim.Step == Release && isHolder:
		*c = Claimants{}
	}
}

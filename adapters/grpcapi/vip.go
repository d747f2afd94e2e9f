package grpcapi

import (
	"context"

	"perkwallet/domain"
	"perkwallet/domain/vip"
)

type vipService struct {
	UnimplementedVipServer
	*Server
}

func (s vipService) GetMyVip(ctx context.Context, request *GetMyVipRequest) (*GetMyVipResponse, error) {
	return handleRead(ctx, s.Server, request.GetUserId(), func(caller domain.RequestContext) (*GetMyVipResponse, error) {
		result, err := s.Services.Memberships.GetState(ctx, caller)
		if err != nil {
			return nil, err
		}
		return &GetMyVipResponse{State: toStateMessage(result.State)}, nil
	})
}

func (s vipService) CheckVipBenefit(ctx context.Context, request *CheckVipBenefitRequest) (*CheckVipBenefitResponse, error) {
	return handleRead(ctx, s.Server, request.GetUserId(), func(caller domain.RequestContext) (*CheckVipBenefitResponse, error) {
		code := vip.BenefitCode(request.GetBenefitCode())
		if err := code.Validate("benefit_code"); err != nil {
			return nil, err
		}
		decision, err := s.Services.Memberships.CheckBenefit(ctx, caller, code)
		return &CheckVipBenefitResponse{
			Allowed: decision.Allowed, Reason: decision.Reason, EffectiveLevel: int64(decision.EffectiveLevel), EffectiveSource: string(decision.EffectiveSource),
		}, err
	})
}

func toStateMessage(state *vip.State) *VipState {
	message := &VipState{
		PaidVip: toPaidMessage(state.PaidVip), EquippedTrialCard: toCardMessage(state.EquippedTrialCard), EffectiveSource: string(state.EffectiveSource),
		ProgramConfig: toProgramMessage(state.ProgramConfig), ServerTimeMs: int64(state.ServerTimeMs),
		UserSettings: &UserSettings{
			RoomEntryNoticeEnabled: state.UserSettings.RoomEntryNoticeEnabled, OnlineGlobalNoticeEnabled: state.UserSettings.OnlineGlobalNoticeEnabled,
		},
	}
	if e := state.EffectiveVip; e != nil {
		message.EffectiveVip = &EffectiveVip{Level: int64(e.Level), Name: e.Name, ExpiresAtMs: int64(e.ExpiresAtMs)}
	}
	for _, benefit := range state.EffectiveBenefits {
		message.EffectiveBenefits = append(message.EffectiveBenefits, toBenefitMessage(benefit))
	}
	return message
}

func toPaidMessage(p *vip.PaidMembership) *PaidVip {
	if p == nil {
		return nil
	}
	message := &PaidVip{
		Level: int64(p.Level), Name: p.Name, StartedAtMs: int64(p.StartedAtMs), ExpiresAtMs: int64(p.ExpiresAtMs), Active: p.Active,
		ProgramType: string(p.ProgramType), ConfigVersion: p.ConfigVersion,
	}
	for _, term := range p.Queued {
		message.Queued = append(message.Queued, &QueuedTerm{Level: int64(term.Level), StartsAtMs: int64(term.StartsAtMs), ExpiresAtMs: int64(term.ExpiresAtMs)})
	}
	return message
}

func toCardMessage(c *vip.Card) *TrialCard {
	if c == nil {
		return nil
	}
	return &TrialCard{
		EntitlementId: c.EntitlementID.String(), ResourceId: int64(c.ResourceID), Level: int64(c.Level), Source: string(c.Source),
		DurationMs: int64(c.DurationMs), EffectiveAtMs: int64(c.EffectiveAtMs), ExpiresAtMs: int64(c.ExpiresAtMs),
		ProgramType: string(c.ProgramType), ConfigVersion: c.ConfigVersion,
	}
}

func toBenefitMessage(b vip.EffectiveBenefit) *EffectiveBenefit {
	message := &EffectiveBenefit{BenefitCode: string(b.BenefitCode), ResourceId: int64(b.ResourceID), MetadataJson: string(domain.EncodeJSON(b.MetadataJSON))}
	if r := b.Resource; r != nil {
		message.Resource = &Resource{ResourceType: string(r.ResourceType), Name: r.Name, AssetUrl: r.AssetURL}
	}
	return message
}

func toProgramMessage(p vip.Program) *ProgramConfig {
	return &ProgramConfig{
		ProgramType: string(p.ProgramType), LevelCount: int64(p.LevelCount), SameLevelExpiryPolicy: p.SameLevelExpiryPolicy,
		UpgradeExpiryPolicy: string(p.UpgradeExpiryPolicy), DowngradePurchasePolicy: p.DowngradePurchasePolicy,
		BenefitInheritancePolicy: p.BenefitInheritancePolicy, GrantMode: string(p.GrantMode), TrialCardEnabled: p.TrialCardEnabled,
		Status: string(p.Status), ConfigVersion: p.ConfigVersion,
	}
}

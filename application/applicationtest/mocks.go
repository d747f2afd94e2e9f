package applicationtest

import (
	"github.com/golang/mock/gomock"

	"perkwallet/mocks"
)

// Mocks has a mock for each port that pipelinetest.Harness does not own.
type Mocks struct {
	AppStore            *mocks.MockAppStore
	AuditStore          *mocks.MockAuditStore
	BackpackStore       *mocks.MockBackpackStore
	BatchStore          *mocks.MockBatchStore
	BulkFileParser      *mocks.MockBulkFileParser
	CardStore           *mocks.MockCardStore
	CoinStore           *mocks.MockCoinStore
	ConsoleSessionStore *mocks.MockConsoleSessionStore
	CostStore           *mocks.MockCostStore
	Credentials         *mocks.MockCredentials
	ErasureStore        *mocks.MockErasureStore
	EventStore          *mocks.MockEventStore
	HoldStore           *mocks.MockHoldStore
	InboxStore          *mocks.MockInboxStore
	JoinRecordStore     *mocks.MockJoinRecordStore
	KeyStore            *mocks.MockKeyStore
	LibraryStore        *mocks.MockLibraryStore
	Locker              *mocks.MockLocker
	ManagerStore        *mocks.MockManagerStore
	MembershipStore     *mocks.MockMembershipStore
	MessageStore        *mocks.MockMessageStore
	NoticeHistoryStore  *mocks.MockNoticeHistoryStore
	OrderStore          *mocks.MockOrderStore
	ParkedStore         *mocks.MockParkedStore
	PaymentStore        *mocks.MockPaymentStore
	PointStore          *mocks.MockPointStore
	PriceStore          *mocks.MockPriceStore
	ProfileStore        *mocks.MockProfileStore
	ProgramStore        *mocks.MockProgramStore
	RateLimiter         *mocks.MockRateLimiter
	RebateStore         *mocks.MockRebateStore
	ReconciliationStore *mocks.MockReconciliationStore
	Sender              *mocks.MockSender
	SessionStore        *mocks.MockSessionStore
	SettingsStore       *mocks.MockSettingsStore
	SinkStore           *mocks.MockSinkStore
	StatsStore          *mocks.MockStatsStore
	StoppableClock      *mocks.MockStoppableClock
	TokenSigner         *mocks.MockTokenSigner
	TokenVerifier       *mocks.MockTokenVerifier
}

func newMocks(controller *gomock.Controller) Mocks {
	return Mocks{
		AppStore:            mocks.NewMockAppStore(controller),
		AuditStore:          mocks.NewMockAuditStore(controller),
		BackpackStore:       mocks.NewMockBackpackStore(controller),
		BatchStore:          mocks.NewMockBatchStore(controller),
		BulkFileParser:      mocks.NewMockBulkFileParser(controller),
		CardStore:           mocks.NewMockCardStore(controller),
		CoinStore:           mocks.NewMockCoinStore(controller),
		ConsoleSessionStore: mocks.NewMockConsoleSessionStore(controller),
		CostStore:           mocks.NewMockCostStore(controller),
		Credentials:         mocks.NewMockCredentials(controller),
		ErasureStore:        mocks.NewMockErasureStore(controller),
		EventStore:          mocks.NewMockEventStore(controller),
		HoldStore:           mocks.NewMockHoldStore(controller),
		InboxStore:          mocks.NewMockInboxStore(controller),
		JoinRecordStore:     mocks.NewMockJoinRecordStore(controller),
		KeyStore:            mocks.NewMockKeyStore(controller),
		LibraryStore:        mocks.NewMockLibraryStore(controller),
		Locker:              mocks.NewMockLocker(controller),
		ManagerStore:        mocks.NewMockManagerStore(controller),
		MembershipStore:     mocks.NewMockMembershipStore(controller),
		MessageStore:        mocks.NewMockMessageStore(controller),
		NoticeHistoryStore:  mocks.NewMockNoticeHistoryStore(controller),
		OrderStore:          mocks.NewMockOrderStore(controller),
		ParkedStore:         mocks.NewMockParkedStore(controller),
		PaymentStore:        mocks.NewMockPaymentStore(controller),
		PointStore:          mocks.NewMockPointStore(controller),
		PriceStore:          mocks.NewMockPriceStore(controller),
		ProfileStore:        mocks.NewMockProfileStore(controller),
		ProgramStore:        mocks.NewMockProgramStore(controller),
		RateLimiter:         mocks.NewMockRateLimiter(controller),
		RebateStore:         mocks.NewMockRebateStore(controller),
		ReconciliationStore: mocks.NewMockReconciliationStore(controller),
		Sender:              mocks.NewMockSender(controller),
		SessionStore:        mocks.NewMockSessionStore(controller),
		SettingsStore:       mocks.NewMockSettingsStore(controller),
		SinkStore:           mocks.NewMockSinkStore(controller),
		StatsStore:          mocks.NewMockStatsStore(controller),
		StoppableClock:      mocks.NewMockStoppableClock(controller),
		TokenSigner:         mocks.NewMockTokenSigner(controller),
		TokenVerifier:       mocks.NewMockTokenVerifier(controller),
	}
}

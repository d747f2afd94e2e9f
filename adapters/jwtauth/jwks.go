package jwtauth

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	neturl "net/url"
	"time"

	"github.com/MicahParks/keyfunc/v3"
	"github.com/golang-jwt/jwt/v5"
	"github.com/maypok86/otter/v2"
	"github.com/sirupsen/logrus"
	"golang.org/x/sync/singleflight"
	"golang.org/x/time/rate"

	"perkwallet/domain"
)

const (
	// refreshInterval is within the ten minutes that Supabase asks its keys to be cached for at most.
	refreshInterval = 5 * time.Minute
	// A token with an unknown kid fetches the keys again, so a rotation works at once, but no faster
	// than this, so forged tokens cannot flood the provider.
	unknownKeyInterval = 5 * time.Second
	unknownKeyBurst    = 2
	fetchTimeout       = 5 * time.Second
	maxKeySetBytes     = 1 << 20
	// providerIdleTTL stops the background refresh of a URL that no app uses any more.
	providerIdleTTL = time.Hour
)

// providerCache holds the keys of each JWKS URL. The URL is always an app's setting, never a token's claim.
type providerCache struct {
	cache interface {
		Get(ctx context.Context, url string, loader otter.Loader[string, provider]) (provider, error)
	}
	loader otter.LoaderFunc[string, provider]
}

type provider struct {
	keys keyfunc.Keyfunc
	// lookups lets all the tokens of a new key wait for one fetch. On their own, all but the first
	// few would be rejected by the limit on fetches.
	lookups *singleflight.Group
	stop    context.CancelFunc
}

func newProviderCache(lifetime context.Context, log logrus.FieldLogger) *providerCache {
	return &providerCache{
		cache: otter.Must(&otter.Options[string, provider]{
			ExpiryCalculator: otter.ExpiryAccessing[string, provider](providerIdleTTL),
			OnDeletion:       func(e otter.DeletionEvent[string, provider]) { e.Value.stop() },
		}),
		loader: func(_ context.Context, url string) (provider, error) { return newProvider(lifetime, url, log) },
	}
}

func newProvider(lifetime context.Context, url string, log logrus.FieldLogger) (provider, error) {
	ctx, stop := context.WithCancel(lifetime)
	keys, err := keyfunc.NewDefaultOverrideCtx(ctx, []string{url}, keyfunc.Override{
		Client:            &http.Client{Transport: boundedTransport{log}},
		RefreshInterval:   refreshInterval,
		RefreshUnknownKID: rate.NewLimiter(rate.Every(unknownKeyInterval), unknownKeyBurst),
		RateLimitWaitMax:  time.Second,
		RefreshErrorHandlerFunc: func(string) func(context.Context, error) {
			return func(_ context.Context, err error) {
				log.WithError(stripURL(err)).Warn("fetching an app's JWKS failed")
			}
		},
	})
	if err != nil {
		stop()
	}
	return provider{keys: keys, lookups: new(singleflight.Group), stop: stop}, err
}

// getKey returns a token's verification key. An empty key set means that the provider is down or misconfigured, so
// the error is ErrUnavailable: ErrUnauthenticated would make clients sign the user out.
func (p *providerCache) getKey(ctx context.Context, url string, token *jwt.Token) (any, error) {
	found, err := p.cache.Get(ctx, url, p.loader)
	if err != nil {
		return nil, errNoKeys
	}
	name := fmt.Sprintf("%s %#v", token.Method.Alg(), token.Header["kid"])
	key, err, _ := found.lookups.Do(name, func() (any, error) { return found.keys.Keyfunc(token) })
	if all, _ := found.keys.Storage().KeyReadAll(ctx); len(all) == 0 {
		return nil, errNoKeys
	}
	return key, err
}

var errNoKeys = domain.ErrUnavailable.WithMessagef("the app's jwks_url cannot be reached, or lists no keys")

// stripURL drops the address from an HTTP client's error, since its query may hold an API key.
func stripURL(err error) error {
	if urlErr, ok := errors.AsType[*neturl.Error](err); ok {
		return urlErr.Err
	}
	return err
}

// boundedTransport gives each fetch its own limits of time and size. The library would allow the
// fetch for an unknown kid only what is left of RateLimitWaitMax, which a distant provider can miss.
// It also removes the response's invalid keys.
type boundedTransport struct{ log logrus.FieldLogger }

func (t boundedTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(request.Context()), fetchTimeout)
	defer cancel()
	response, err := http.DefaultTransport.RoundTrip(request.WithContext(ctx))
	if err != nil {
		return nil, err
	}
	text, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, maxKeySetBytes))
	if err = errors.Join(err, response.Body.Close()); err != nil {
		return nil, err
	}
	if response.StatusCode == http.StatusOK {
		if text, err = removeInvalidKeys(text, t.log); err != nil {
			return nil, err
		}
	}
	response.Body = io.NopCloser(bytes.NewReader(text))
	return response, nil
}

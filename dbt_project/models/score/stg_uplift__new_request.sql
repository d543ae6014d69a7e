{{ uplift.request('score') }}

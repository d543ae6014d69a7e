{{ uplift.request('source') }}

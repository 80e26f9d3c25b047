# What Crossplane did. Each step lists what changed, and null marks what went.
crossplane: v1.20.11
steps:
  created:
    Part native-transforms-<choices>:
      generateName: native-transforms-
      annotations: {crossplane.io/composition-resource-name: choices}
      labels:
        crossplane.io/claim-name: ''
        crossplane.io/claim-namespace: ''
        crossplane.io/composite: native-transforms
      owners: {XNetwork native-transforms: blocking controller}
      spec:
        values:
          clampHalf: 2.5
          clampMax: '5'
          clampMin: 5
          fallbackToInput: Größe <a&b>
          fallbackValue: other
          map: Ireland
          mapToNumber: 2e+06
          mapToObject: {zones: [1, 2]}
          match: {zone: 1}
          multiply: 3000000
          multiplyHalf: 7.5
    Part native-transforms-<conversions>:
      generateName: native-transforms-
      annotations: {crossplane.io/composition-resource-name: conversions}
      labels:
        crossplane.io/claim-name: ''
        crossplane.io/claim-namespace: ''
        crossplane.io/composite: native-transforms
      owners: {XNetwork native-transforms: blocking controller}
      spec:
        values:
          array: [1, two]
          asInteger: 1000000Gi
          cpu: 0.7000000000000001
          decimalToFloat: 1.5
          digitsToInt: -42
          halfToBool: false
          halfToInt: 2
          memory: 1610612736
          millionToText: '1000000'
          object: '{"a":[2.5,null,1000],"b":1}'
          oneToBool: true
          textToBool: true
          tinyToText: '0.00001'
          trueToFloat: 1
          trueToInt: 1
          trueToText: 'true'
    Part native-transforms-<formats>:
      generateName: native-transforms-
      annotations: {crossplane.io/composition-resource-name: formats}
      labels:
        crossplane.io/claim-name: ''
        crossplane.io/claim-namespace: ''
        crossplane.io/composite: native-transforms
      owners: {XNetwork native-transforms: blocking controller}
      spec:
        values:
          half0: '2.5'
          half1: '%!d(float64=2.5)'
          half2: '%!s(float64=2.5)'
          half3: '%!q(float64=2.5)'
          half4: '002.5'
          half5: 0x1.4p+01
          half6: '%!t(float64=2.5)'
          half7: '     2.5|'
          half8: '%%!(EXTRA float64=2.5)'
          half9: '%!s(float64=2.5) %!s(MISSING)'
          list0: '[a 1 true]'
          list1: '[%!d(string=a) 1 %!d(bool=true)]'
          list2: '[a %!s(int64=1) %!s(bool=true)]'
          list3: '["a" ''\x01'' %!q(bool=true)]'
          list4: '[%!f(string=0000a) %!f(int64=    1) %!f(bool=0true)]'
          list5: '[61 1 %!x(bool=true)]'
          list6: '[%!t(string=a) %!t(int64=1) true]'
          list7: '[       a        1     true]|'
          list8: '%%!(EXTRA []interface {}=[a 1 true])'
          list9: '[a %!s(int64=1) %!s(bool=true)] %!s(MISSING)'
          map0: map[a:map[c:<d>] b:1]
          map1: map[%!d(string=a):map[%!d(string=c):%!d(string=<d>)] %!d(string=b):1]
          map2: map[a:map[c:<d>] b:%!s(int64=1)]
          map3: map["a":map["c":"<d>"] "b":'\x01']
          map4: map[%!f(string=0000a):map[%!f(string=0000c):%!f(string=0000<)] %!f(string=0000b):%!f(int64=    1)]
          map5: map[61:map[63:3c643e] 62:1]
          map6: map[%!t(string=a):map[%!t(string=c):%!t(string=<d>)] %!t(string=b):%!t(int64=1)]
          map7: 'map[       a:map[       c:     <d>]        b:       1]|'
          map8: '%%!(EXTRA map[string]interface {}=map[a:map[c:<d>] b:1])'
          map9: map[a:map[c:<d>] b:%!s(int64=1)] %!s(MISSING)
          million0: '1000000'
          million1: '1000000'
          million2: '%!s(int64=1000000)'
          million3: '''\U000f4240'''
          million4: '%!f(int64=1000000)'
          million5: f4240
          million6: '%!t(int64=1000000)'
          million7: ' 1000000|'
          million8: '%%!(EXTRA int64=1000000)'
          million9: '%!s(int64=1000000) %!s(MISSING)'
          true0: 'true'
          true1: '%!d(bool=true)'
          true2: '%!s(bool=true)'
          true3: '%!q(bool=true)'
          true4: '%!f(bool=0true)'
          true5: '%!x(bool=true)'
          true6: 'true'
          true7: '    true|'
          true8: '%%!(EXTRA bool=true)'
          true9: '%!s(bool=true) %!s(MISSING)'
          word0: eu-west-1
          word1: '%!d(string=eu-west-1)'
          word2: eu-west-1
          word3: '"eu-west-1"'
          word4: '%!f(string=0000e)'
          word5: 65752d776573742d31
          word6: '%!t(string=eu-west-1)'
          word7: eu-west-1|
          word8: '%%!(EXTRA string=eu-west-1)'
          word9: eu-west-1 %!s(MISSING)
    Part native-transforms-<strings>:
      generateName: native-transforms-
      annotations: {crossplane.io/composition-resource-name: strings}
      labels:
        crossplane.io/claim-name: ''
        crossplane.io/claim-namespace: ''
        crossplane.io/composite: native-transforms
      owners: {XNetwork native-transforms: blocking controller}
      spec:
        values:
          fromBase64: hello
          join: a,1,true
          joinWithNothing: a1true
          joinWithTwoCharacters: a, 1, true
          mapToAdler32: '2623605030'
          mapToBase64: bWFwW2E6bWFwW2M6PGQ+XSBiOjFd
          mapToJson: '{"a":{"c":"\u003cd\u003e"},"b":1}'
          mapToLower: map[a:map[c:<d>] b:1]
          mapToSha1: 1b522c44bc37e5ee784061aba855529da0a15075
          mapToSha256: 40998ade7c50043840f2f606687420d488a0275c5df295ac87f12919023fe663
          mapToUpper: MAP[A:MAP[C:<D>] B:1]
          millionToJson: '1000000'
          regexp: west-1
          regexpGroup: west
          sha512: ab6a6efeb86fec9fff67e1ac9befda6f1c407988ba7cf7a84c366c3ae20067fdb48516bfc27e9787e4dd4707705e1da279530395215ff066d92bc12d161cd137
          textToAdler32: '737609085'
          textToBase64: R3LDtsOfZSA8YSZiPg==
          textToJson: '"Größe \u003ca\u0026b\u003e"'
          textToLower: größe <a&b>
          textToSha1: 55d8826b750b87ef4ff1d8436fbf3e84f7682435
          textToSha256: f126719a2df04971bf1e0dfdba23f7faa7cf4142813689027d629ed3a295b230
          textToUpper: GRÖßE <A&B>
          trimPrefix: west-1
          trimSuffix: '100000'
    XNetwork native-transforms:
      labels: {crossplane.io/composite: native-transforms}
      finalizers: {composite.apiextensions.crossplane.io: true}
      spec:
        compositionRef: {name: native-transforms}
        compositionRevisionRef: {name: native-transforms-<revision 1>}
        compositionUpdatePolicy: Automatic
        region: north
        resourceRefs:
        - apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          name: native-transforms-<choices>
        - apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          name: native-transforms-<conversions>
        - apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          name: native-transforms-<formats>
        - apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          name: native-transforms-<strings>
        values:
          base64: aGVsbG8=
          cpu: 700m
          decimal: '1.50'
          digits: '-042'
          empty: ''
          half: 2.5
          jsonArray: '[1, "two"]'
          jsonObject: '{"b": 1, "a": [2.5, null, 1e3]}'
          list: [a, 1, true]
          map: {a: {c: <d>}, b: 1}
          memory: 1.5Gi
          million: 1000000
          one: 1
          text: Größe <a&b>
          tiny: 1.0e-05
          'true': true
          word: eu-west-1
          'yes': T
      status:
        conditions:
          Synced: {reason: ReconcileSuccess, status: 'True'}
          Ready: {reason: Available, status: 'True'}

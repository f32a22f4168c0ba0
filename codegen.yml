# Makes the resolvers' and the clients' types from schema.graphql. A mapper names what a type's resolvers are given.
schema: schema.graphql
generates:
  src/resolvers/generated/schema.ts:
    plugins: [typescript, typescript-resolvers]
    config:
      useTypeImports: true
      enumsAsTypes: true
      useIndexSignature: true
      mapperTypeSuffix: Source
      contextType: ../context.js#Context
      scalars: { JSON: unknown, DateTime: { input: Date, output: Date | string } }
      mappers:
        Advice: ../../store/advice.js#Advice
        Attribute: ../../constraints/attribute-table.js#Attribute
        Boost: ../../store/config/placement-definition.js#Boost
        Block: ../../store/catalog/blocks.js#Block
        ConstraintSet: ../../store/catalog/constraint-sets.js#ConstraintSet
        ConstraintSetRevision: ../../store/catalog/set-revisions.js#SetRevision
        PlacementPreview: ../../lists/placements/edit.js#Prepared
        ConstraintSetPreview: ../../constraints/set-preview.js#SetPreview
        TraceBranch: ../../engine/trace.js#Branch
        Event: ../../store/events/listing.js#Event
        Item: ../../store/catalog/item-types.js#Item
        Job: ../../store/jobs/jobs.js#Job
        Process: ../../store/models/processes.js#Process
        TrainingSchedule: ../../store/models/training-schedule.js#TrainingSchedule
        ApiKey: ../../store/config/keys.js#ApiKey
        Placement: ../../store/config/placements.js#Placement
        PlacementReport: ../reports.js#ArmsReportSource
        Earnings: ../reports.js#EarningsSource
        Experiment: ../../store/config/phases.js#Phase
        Verdict: ../../lists/reports/arms-report.js#GoalVerdict
        PlacementRevision: ../../store/config/placements.js#PlacementRevision
        ConstraintSetChange: ../subscriptions.js#SetChangeNews
        Model: ../../store/models/models.js#Model
        Reason: ../../lists/reasons.js#Reason
        EdgeReason: ../../lists/edge-reasons.js#EdgeReason
        ItemExplanation: ../../lists/explain.js#Explanation
        User: ../../store/users/users.js#User
        PageInfo: ../connection.js#PageInfo
        RecommendationConnection: ../recommendations.js#ListSource
        RecommendationEdge: ../recommendations.js#LazyEdge
        AttributeConnection: ../connection.js#Connection<AttributeSource>
        AudienceConnection: ../audience.js#AudienceSource
        BlockConnection: ../connection.js#Connection<BlockSource>
        ConstraintSetConnection: ../connection.js#Connection<ConstraintSetSource>
        ConstraintSetRevisionConnection: ../connection.js#Connection<SetRevisionSource>
        EventConnection: ../connection.js#Connection<EventSource>
        ItemConnection: ../connection.js#Connection<ItemSource>
        JobConnection: ../connection.js#Connection<JobSource>
        ApiKeyConnection: ../connection.js#Connection<ApiKeySource>
        PlacementConnection: ../connection.js#Connection<PlacementSource>
        PlacementRevisionConnection: ../connection.js#Connection<PlacementRevisionSource>
        ModelConnection: ../connection.js#Connection<ModelSource>
        UserConnection: ../connection.js#Connection<UserSource>
  console/src/generated/: &client
    documents: console/src/**/*.{ts,tsx}
    preset: client
    presetConfig: { fragmentMasking: false }
    config:
      useTypeImports: true
      enumsAsTypes: true
      scalars: { JSON: unknown, DateTime: string, ID: string }
  examples/storefront/src/generated/:
    <<: *client
    documents: examples/storefront/src/*.{ts,tsx}
